const BYTES_PER_PIECE = 2 ** 20;

/** `count` records of `size` bytes, in pieces. `fill` writes those from `first` up to `end` into a view of zeros. */
export function* encodeRecords(
  count: number,
  size: number,
  fill: (view: DataView, first: number, end: number) => void,
): Generator<Uint8Array> {
  const perPiece = Math.ceil(BYTES_PER_PIECE / size);
  for (let first = 0; first < count; first += perPiece) {
    const end = Math.min(first + perPiece, count);
    const piece = new Uint8Array((end - first) * size);
    fill(new DataView(piece.buffer), first, end);
    yield piece;
  }
}
