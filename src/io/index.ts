export type { WritablePoints } from "./checked-cloud.js";
export type { HostImage } from "./host-image.js";
export type { WriteImageOptions } from "./image-format.js";
export type { PointCloud } from "./point-cloud.js";
export { type ReadImageOptions, readImage } from "./read-image.js";
export { readPoints } from "./read-points.js";
export { type WritableImage, writeImage } from "./write-image.js";
export { type WritableMesh, type WriteMeshOptions, writeMesh } from "./write-mesh.js";
export { type WritePointsOptions, writePoints } from "./write-points.js";
