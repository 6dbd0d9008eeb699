/** The surfaces of all labels on the host, each in one stretch and in the labels' order. */
import type { NDArray } from "../../array/ndarray.js";
import { labelMeshes } from "../../image/marching-cubes/label-meshes.js";
import { surfacePoints } from "../../image/surface-points.js";

export interface HostSurface {
  /** In voxels. */
  readonly positions: Int32Array;
  readonly label: Int32Array;
}

export interface HostMeshes {
  readonly vertices: Float32Array;
  readonly faces: Int32Array;
  readonly normals: Float32Array;
  /** Of each vertex. */
  readonly label: Int32Array;
}

export async function readSurface(labels: NDArray<"int32">): Promise<HostSurface> {
  const groups = await surfacePoints(labels, { returnGroups: true });
  const [positions, ids, offsets] = await Promise.all([
    groups.points.read(),
    groups.labels.read(),
    groups.offsets.read(),
  ]);
  const label = new Int32Array(groups.points.shape[0]);
  for (const [group, id] of ids.entries()) label.fill(id, offsets[group], offsets[group + 1]);
  return { positions, label };
}

export async function readMeshes(
  labels: NDArray<"int32">,
  spacing: readonly number[] | undefined,
): Promise<HostMeshes> {
  const meshes = await labelMeshes(labels, { spacing });
  const [vertices, faces, normals, label] = await Promise.all([
    meshes.vertices.read(),
    meshes.faces.read(),
    meshes.normals.read(),
    meshes.vertexLabels.read(),
  ]);
  return { vertices, faces, normals, label };
}
