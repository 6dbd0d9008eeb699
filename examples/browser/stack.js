// From a file to the one 2D or 3D image that the page works on.
import { readImage } from "voxkiln/io";

/** Gives the first channel as `image`, and how many `channels` there are. */
export async function openStack(file) {
  const whole = await readImage(file);
  const channels = whole.shape[whole.axes.indexOf(whole.axes.includes("C") ? "C" : "S")] ?? 1;
  return { channels, image: channels > 1 ? await readChannel(file, 0) : keepSpatialAxes(file, whole) };
}

export async function readChannel(file, channel) {
  return keepSpatialAxes(file, await readImage(file, { channel }));
}

function keepSpatialAxes(file, image) {
  const isKept = (_, place) => "ZYX".includes(image.axes[place]) || image.shape[place] > 1;
  const axes = [...image.axes].filter(isKept).join("");
  if ((axes !== "YX" && axes !== "ZYX") || image.data.length === 0) {
    const found = `the axes ${image.axes || "(none)"} and the shape [${image.shape.join(", ")}]`;
    throw new Error(`${file.name}: a 2D or 3D image of one time point is needed, but this has ${found}.`);
  }
  return { ...image, axes, shape: image.shape.filter(isKept) };
}

/** The least and the greatest finite value, which are never equal. */
export function valueRange({ data }) {
  let [least, greatest] = [Infinity, -Infinity];
  for (let voxel = 0; voxel < data.length; voxel++) {
    const value = Number(data[voxel]);
    if (!Number.isFinite(value)) continue;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  if (least > greatest) return [0, 1];
  return [least, greatest > least ? greatest : least + 1];
}
