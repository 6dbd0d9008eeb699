import { greater } from "../../array/elementwise/comparison.js";
import type { NDArray } from "../../array/ndarray.js";
import { isFloat } from "../../dtype.js";
import { labelMeshes } from "../../image/marching-cubes/label-meshes.js";
import { surfacePoints } from "../../image/surface-points.js";
import type { HostImage } from "../../io/host-image.js";
import { writeMesh } from "../../io/write-mesh.js";
import { writePoints } from "../../io/write-points.js";
import { PARTICLES_DEFAULTS, PARTICLES_STAGES, type ParticlesOptions } from "../../workflows/particles/options.js";
import { particles } from "../../workflows/particles/particles.js";
import { CommandError } from "../failures.js";
import { checkAxisCount } from "../flags.js";
import type { Analysis, AnalysisFlags, Finding } from "./analysis.js";

export interface ParticlesFlags extends AnalysisFlags, Omit<ParticlesOptions, "spacing" | "onProgress"> {
  surfacePoints?: boolean;
  mesh?: "ply" | "stl";
}

const POINTS_FILE = "surface-points.ply";

export function particlesAnalysis(flags: ParticlesFlags): Analysis {
  const { labels = false, clearBorder = false, maxSize, mesh } = flags;
  const { sigma, threshold, fill, split, neck, minSize } = { ...PARTICLES_DEFAULTS, ...flags };
  const filters = {
    clearBorder,
    minSize: flags.minSize ?? (labels ? 0 : Math.min(minSize, maxSize ?? Infinity)),
    maxSize,
  };
  const parameters = labels ? { labels, ...filters } : { labels, sigma, threshold, fill, split, neck, ...filters };
  return {
    stages: labels ? PARTICLES_STAGES.slice(-2) : PARTICLES_STAGES,
    extraFiles: [POINTS_FILE, "meshes.ply", "meshes.stl"],
    check(path, { axes, dtype }) {
      if (labels && isFloat(dtype)) {
        const remedy = "Save it with an integer type, or leave --labels out.";
        throw new CommandError(`${path}: --labels needs an image of integers, but this is ${dtype}. ${remedy}`);
      }
      checkAxisCount("--sigma", sigma, path, axes);
      if (mesh && axes.length < 3)
        throw new CommandError(`${path}: --mesh needs a 3D image. For outlines, use --surface-points.`);
    },
    async run(image, stack, onProgress): Promise<Finding> {
      const result = await particles(image, { ...parameters, spacing: stack.spacing, onProgress });
      return {
        ...result,
        command: "particles",
        record: {
          parameters,
          threshold: Number.isNaN(result.threshold) ? null : result.threshold,
          filled: result.filled,
          dropped: result.dropped,
        },
        // Ids are no brightness.
        backdrop: labels ? greater(image, 0) : image,
        showsSlices: true,
        extras: {
          ...(flags.surfacePoints && { [POINTS_FILE]: (path: string) => savePoints(path, result.labels, stack) }),
          ...(mesh && { [`meshes.${mesh}`]: (path: string) => saveMeshes(path, result.labels, stack) }),
        },
      };
    },
  };
}

async function savePoints(path: string, labels: NDArray<"int32">, { spacing }: HostImage): Promise<void> {
  const groups = await surfacePoints(labels, { returnGroups: true });
  const [positions, ids, offsets] = await Promise.all([
    groups.points.read(),
    groups.labels.read(),
    groups.offsets.read(),
  ]);
  const label = new Int32Array(groups.points.shape[0]);
  for (const [group, id] of ids.entries()) label.fill(id, offsets[group], offsets[group + 1]);
  await writePoints(path, { positions, attributes: { label } }, { axes: labels.ndim === 3 ? "zyx" : "yx", spacing });
}

async function saveMeshes(path: string, labels: NDArray<"int32">, { spacing }: HostImage): Promise<void> {
  const meshes = await labelMeshes(labels, { spacing });
  const [vertices, faces, normals, label] = await Promise.all(
    [meshes.vertices, meshes.faces, meshes.normals, meshes.vertexLabels].map((array) => array.read()),
  );
  await writeMesh(path, { vertices, faces, normals, attributes: { label } }, { axes: "zyx" });
}
