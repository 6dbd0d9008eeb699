import { fft, fft2, fftn, ifft, ifft2, ifftn, irfft, irfft2, irfftn, rfft, rfft2, rfftn } from "voxkiln/fft";
import { assertArraysClose } from "../support/assertions.js";
import { onEveryDeviceAndLibrary } from "../support/devices.js";
import { isDouble } from "../support/features.js";
import { randomFraction } from "../support/generators.js";
import { sizeOf } from "../support/grid.js";
import { PART_TYPES, TYPED_ARRAYS } from "../support/host-arrays.js";

export const TRANSFORMS = { fft, fft2, fftn, ifft, ifft2, ifftn, irfft, irfft2, irfftn, rfft, rfft2, rfftn };

export const onEveryFft = (title, register) => onEveryDeviceAndLibrary(title, ["fft"], register);

export const describeArray = ({ dtype, shape }) => `${dtype} [${shape}]`;

export function assertClose(actual, expected) {
  assertArraysClose(actual, expected, isDouble(expected.dtype) ? 1e-13 : 1e-5);
}

/** Around 0, so that no frequency outweighs the others. */
export function noise(shape, dtype) {
  const length = sizeOf(shape) * (dtype in PART_TYPES ? 2 : 1);
  const data = TYPED_ARRAYS[PART_TYPES[dtype] ?? dtype].from({ length }, (_, index) => randomFraction(index, 1) - 0.5);
  return { data, shape, dtype };
}
