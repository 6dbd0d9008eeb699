// The watershed's definition: a serial priority flood, as in scikit-image, except that equal markers leave in C order.
import { coordinatesOf, neighbourIndex, neighbourOffsets } from "../grid.js";
import { filled } from "../host-arrays.js";

const leavesBefore = (a, b) => a.level < b.level || (a.level === b.level && a.age < b.age);

/** A binary heap that releases the lowest level first, and within a level the oldest entry. */
class FloodQueue {
  #heap = [];
  #age = 0;

  get isEmpty() {
    return this.#heap.length === 0;
  }

  push(index, level) {
    const entry = { index, level, age: this.#age++ };
    const heap = this.#heap;
    let slot = heap.length;
    while (slot > 0 && leavesBefore(entry, heap[(slot - 1) >> 1])) {
      heap[slot] = heap[(slot - 1) >> 1];
      slot = (slot - 1) >> 1;
    }
    heap[slot] = entry;
  }

  pop() {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop();
    let slot = 0;
    for (let child = 1; child < heap.length; child = 2 * slot + 1) {
      if (child + 1 < heap.length && leavesBefore(heap[child + 1], heap[child])) child++;
      if (!leavesBefore(heap[child], last)) break;
      heap[slot] = heap[child];
      slot = child;
    }
    if (heap.length > 0) heap[slot] = last;
    return first;
  }
}

export function modelWatershed({ data, shape }, markers, { mask, connectivity = 1 } = {}) {
  const offsets = neighbourOffsets(shape.length, connectivity);
  const labels = filled(shape, "int32", 0);
  const queue = new FloodQueue();
  const claim = (index, label, waterLevel) => {
    if (labels.data[index] !== 0 || Number.isNaN(data[index]) || (mask && !mask.data[index])) return;
    labels.data[index] = label;
    queue.push(index, data[index] > waterLevel ? data[index] : waterLevel);
  };

  for (const [index, marker] of markers.data.entries()) {
    if (marker) claim(index, Number(marker), -Infinity);
  }
  while (!queue.isEmpty) {
    const { index, level } = queue.pop();
    const point = coordinatesOf(index, shape);
    for (const offset of offsets) {
      const neighbour = neighbourIndex(point, offset, shape);
      if (neighbour >= 0) claim(neighbour, labels.data[index], level);
    }
  }
  return labels;
}
