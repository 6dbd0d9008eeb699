export type { HostImage } from "./host-image.js";
export { type ReadImageOptions, readImage } from "./read-image.js";
export { type WritableImage, type WriteImageOptions, writeImage } from "./write-image.js";
export { type WritableMesh, type WriteMeshOptions, writeMesh } from "./write-mesh.js";
export { type WritablePoints, type WritePointsOptions, writePoints } from "./write-points.js";
