// Draws one slice in grey, with the outlines of the objects on it.
const COLOURS = ["#ffb454", "#5ccfe6", "#bae67e", "#f28fad", "#c3a6ff", "#ffe66d", "#7ee0c3"];
/** Small images are enlarged to about this many pixels, so that outlines are thinner than voxels. */
const CANVAS_SIZE = 1000;
/** Lifts dim objects, which one bright voxel would otherwise leave black. */
const GAMMA = 0.65;

export function drawSlice(canvas, { image, range, labels, slice }) {
  const [height, width] = image.shape.slice(-2);
  const plane = (volume) => volume.subarray(slice * height * width, (slice + 1) * height * width);
  const zoom = Math.max(1, Math.floor(CANVAS_SIZE / Math.max(height, width)));
  [canvas.width, canvas.height] = [width * zoom, height * zoom];

  const context = canvas.getContext("2d");
  context.scale(zoom, zoom);
  context.imageSmoothingEnabled = false;
  context.drawImage(inGrey(plane(image.data), width, height, range), 0, 0);
  if (!labels) return;
  context.lineWidth = Math.max(2, canvas.width / CANVAS_SIZE) / zoom;
  context.lineCap = "square";
  for (const [colour, path] of outlines(plane(labels), width, height).entries()) {
    context.strokeStyle = COLOURS[colour];
    context.stroke(path);
  }
}

function inGrey(values, width, height, [black, white]) {
  const pixels = new ImageData(width, height);
  for (let place = 0; place < values.length; place++) {
    const brightness = (Number(values[place]) - black) / (white - black);
    pixels.data.fill(255 * brightness ** GAMMA, 4 * place, 4 * place + 3);
    pixels.data[4 * place + 3] = 255;
  }
  const picture = new OffscreenCanvas(width, height);
  picture.getContext("2d").putImageData(pixels, 0, 0);
  return picture;
}

/** A path for each colour, along the edges between different labels. */
function outlines(labels, width, height) {
  const paths = COLOURS.map(() => new Path2D());
  const labelAt = (y, x) => (y >= 0 && y < height && x >= 0 && x < width ? labels[y * width + x] : 0);
  const addEdge = (label, other, x, y, endX, endY) => {
    if (label === other) return;
    const path = paths[Math.max(label, other) % paths.length];
    path.moveTo(x, y);
    path.lineTo(endX, endY);
  };
  for (let y = 0; y <= height; y++) {
    for (let x = 0; x <= width; x++) {
      addEdge(labelAt(y, x), labelAt(y - 1, x), x, y, x + 1, y);
      addEdge(labelAt(y, x), labelAt(y, x - 1), x, y, x, y + 1);
    }
  }
  return paths;
}
