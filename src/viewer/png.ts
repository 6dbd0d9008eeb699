/** PNG through Node's zlib, which is several times as fast as deflating in JavaScript and leaves this thread free. */
import { promisify } from "node:util";
import { deflate } from "node:zlib";

const SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);
/** 8 bits a sample, RGB, and the standard's only compression and filtering, without interlacing. */
const RGB_FORMAT = Uint8Array.of(8, 2, 0, 0, 0);
const CRC_POLYNOMIAL = 0xedb88320;

/** `pixels` has a red, a green and a blue byte for each, row by row. */
export async function encodePng(pixels: Uint8ClampedArray, height: number, width: number): Promise<Uint8Array> {
  const rowBytes = 3 * width;
  // Each row starts with the number of its filter, and 0 is none.
  const rows = new Uint8Array(height * (1 + rowBytes));
  for (let y = 0; y < height; y++) rows.set(pixels.subarray(y * rowBytes, (y + 1) * rowBytes), y * (1 + rowBytes) + 1);
  // With room for all of its output, it makes one trip to the thread pool.
  const deflated = await promisify(deflate)(rows, { level: 1, chunkSize: rows.length + 1024 });
  return Buffer.concat([
    SIGNATURE,
    ...chunk("IHDR", Buffer.concat([word(width), word(height), RGB_FORMAT])),
    ...chunk("IDAT", deflated),
    ...chunk("IEND", new Uint8Array(0)),
  ]);
}

function chunk(type: string, data: Uint8Array): Uint8Array[] {
  const body = Buffer.concat([Buffer.from(type), data]);
  return [word(data.length), body, word(crc32(body))];
}

function word(value: number): Uint8Array {
  return Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
}

/** zlib offers its own only since Node.js 20.15. */
function crc32(bytes: Uint8Array): number {
  const table = Int32Array.from({ length: 256 }, (_, byte) => {
    let remainder = byte;
    for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? CRC_POLYNOMIAL : 0);
    return remainder;
  });
  let crc = -1;
  for (let place = 0; place < bytes.length; place++) crc = table[(crc ^ bytes[place]) & 0xff] ^ (crc >>> 8);
  return ~crc;
}
