// Both predictors store each value as its difference from the same sample of the pixel to its left.

type Integers = Uint8Array | Uint16Array | Uint32Array;

/** Two 16-bit values at a time, as most images have them. */
function accumulatePairs(pairs: Int32Array, rowLength: number): void {
  for (let row = 0; row < pairs.length; row += rowLength) {
    for (let i = row, sum = 0; i < row + rowLength; i++) {
      const pair = pairs[i];
      const first = (sum + pair) & 0xffff;
      sum = (first + (pair >>> 16)) & 0xffff;
      pairs[i] = first | (sum << 16);
    }
  }
}

function accumulate(values: Integers, rowLength: number, stride: number): void {
  for (let row = 0; row < values.length; row += rowLength) {
    for (let first = row; first < row + stride; first++) {
      // In a register, the sum need not wait for its own store.
      for (let i = first, sum = 0; i < row + rowLength; i += stride) values[i] = sum = (sum + values[i]) | 0;
    }
  }
}

/** Predictor 2, in place, on aligned samples that are already in the host's byte order. */
export function undoHorizontal(bytes: Uint8Array, sampleBytes: number, rowLength: number, stride: number): void {
  const { buffer, byteOffset } = bytes;
  const length = bytes.length / sampleBytes;
  if (sampleBytes === 1) accumulate(bytes, rowLength, stride);
  else if (sampleBytes === 2 && stride === 1 && rowLength % 2 === 0 && byteOffset % 4 === 0)
    accumulatePairs(new Int32Array(buffer, byteOffset, length / 2), rowLength / 2);
  else if (sampleBytes === 2) accumulate(new Uint16Array(buffer, byteOffset, length), rowLength, stride);
  else if (sampleBytes === 4) accumulate(new Uint32Array(buffer, byteOffset, length), rowLength, stride);
  else {
    const values = new BigUint64Array(buffer, byteOffset, length);
    for (let i = 0; i < length; i++) if (i % rowLength >= stride) values[i] += values[i - stride];
  }
}

/** Predictor 3, in place. It differences bytes, after grouping those of a row from most to least significant. */
export function undoFloatingPoint(bytes: Uint8Array, sampleBytes: number, rowLength: number, stride: number): void {
  const rowBytes = rowLength * sampleBytes;
  accumulate(bytes, rowBytes, stride);
  const grouped = new Uint8Array(rowBytes);
  for (let row = 0; row < bytes.length; row += rowBytes) {
    grouped.set(bytes.subarray(row, row + rowBytes));
    for (let group = 0; group < sampleBytes; group++) {
      const first = row + sampleBytes - 1 - group;
      for (let i = 0; i < rowLength; i++) bytes[first + i * sampleBytes] = grouped[group * rowLength + i];
    }
  }
}
