import { greater } from "../../array/elementwise/comparison.js";
import { isFloat } from "../../dtype.js";
import type { ImageHeader } from "../../io/stored-image.js";
import { writeMesh } from "../../io/write-mesh.js";
import { writePoints } from "../../io/write-points.js";
import { PARTICLES_DEFAULTS, PARTICLES_STAGES, type ParticlesOptions } from "../../workflows/particles/options.js";
import { type ParticlesResult, particles } from "../../workflows/particles/particles.js";
import { type HostMeshes, type HostSurface, readMeshes, readSurface } from "../../workflows/particles/surfaces.js";
import { CommandError } from "../failures.js";
import { checkAxisCount } from "../flags.js";
import type { Analysis, AnalysisFlags, Finding, Report } from "./analysis.js";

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
  const reportOf = (
    { objects, threshold, filled, dropped }: Pick<ParticlesResult, "objects" | "threshold" | "filled" | "dropped">,
    header: ImageHeader,
    surfaces: Surfaces,
  ): Report => ({
    command: "particles",
    objects,
    record: { parameters, threshold: Number.isNaN(threshold) ? null : threshold, filled, dropped },
    extras: {
      ...(flags.surfacePoints && { [POINTS_FILE]: (path: string) => savePoints(path, surfaces, header) }),
      ...(mesh && { [`meshes.${mesh}`]: (path: string) => saveMeshes(path, surfaces) }),
    },
  });
  return {
    bytesPerVoxel: { usual: 24, most: 32 },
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
    async run(image, header, onProgress): Promise<Finding> {
      const { spacing } = header;
      const result = await particles(image, { ...parameters, spacing, onProgress });
      const surfaces = { points: () => readSurface(result.labels), meshes: () => readMeshes(result.labels, spacing) };
      // Ids are no brightness.
      return {
        ...result,
        ...reportOf(result, header, surfaces),
        backdrop: labels ? greater(image, 0) : image,
        showsSlices: true,
      };
    },
    async runInBlocks(setting, views) {
      const [{ particlesInBlocks }, { meshesInBlocks, surfaceInBlocks }] = await Promise.all([
        import("../../blocks/jobs/particles.js"),
        import("../../blocks/jobs/surfaces.js"),
      ]);
      const { spacing } = setting.input;
      const outcome = await particlesInBlocks(setting, { ...parameters, spacing }, { views, showsSlices: true });
      const surfaces = { points: () => surfaceInBlocks(outcome), meshes: () => meshesInBlocks(outcome, spacing) };
      return { outcome, report: reportOf(outcome, setting.input, surfaces) };
    },
  };
}

interface Surfaces {
  points(): Promise<HostSurface>;
  meshes(): Promise<HostMeshes>;
}

async function savePoints(path: string, { points }: Surfaces, { shape, spacing }: ImageHeader): Promise<void> {
  const { positions, label } = await points();
  await writePoints(path, { positions, attributes: { label } }, { axes: shape.length === 3 ? "zyx" : "yx", spacing });
}

async function saveMeshes(path: string, { meshes }: Surfaces): Promise<void> {
  const { label, ...mesh } = await meshes();
  await writeMesh(path, { ...mesh, attributes: { label } }, { axes: "zyx" });
}
