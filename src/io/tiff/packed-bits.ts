// Samples that are not whole bytes: high bit first, and each row starts on a new byte.

export function unpackBits(
  packed: Uint8Array,
  bits: number,
  rowLength: number,
  target: Uint8Array | Uint16Array,
): void {
  const mask = (1 << bits) - 1;
  let read = 0;
  for (let row = 0; row < target.length; row += rowLength) {
    let buffer = 0;
    let buffered = 0;
    for (let i = row; i < row + rowLength; i++) {
      for (; buffered < bits; buffered += 8) buffer = (buffer << 8) | packed[read++];
      buffered -= bits;
      target[i] = (buffer >>> buffered) & mask;
    }
  }
}

export function packBooleans(values: Uint8Array, rowLength: number): Uint8Array {
  const rows = values.length / rowLength;
  const rowBytes = Math.ceil(rowLength / 8);
  const packed = new Uint8Array(rows * rowBytes);
  for (let row = 0; row < rows; row++) {
    for (let x = 0; x < rowLength; x++) {
      if (values[row * rowLength + x]) packed[row * rowBytes + (x >>> 3)] |= 128 >> (x & 7);
    }
  }
  return packed;
}
