/** The files of a result folder, which the commands write and the viewer reads. */
export const LABEL_FILES = { tiff: "labels.tif", zarr: "labels.ome.zarr" };
export const TABLE_FILE = "objects.csv";
export const PREVIEW_FILE = "preview.png";
export const RECORD_FILE = "run.json";
/** Before and after denoising. */
export const DEMO_CLOUDS = ["cloud.ply", "denoised.ply"];
