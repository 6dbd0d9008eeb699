/** NVIDIA_TF32_OVERRIDE=1 has cuBLAS, and cuSOLVER through it, round float32 to 10 bits whatever the math mode says. */
import { isMainThread } from "node:worker_threads";

const OVERRIDE = "NVIDIA_TF32_OVERRIDE";

const forcingValue = (): string | undefined => (process.env[OVERRIDE] === "0" ? undefined : process.env[OVERRIDE]);

/** The libraries see a 0 whenever they look, and the rest of the program and its children what the user set. */
export function withoutTf32<T>(work: () => T): T {
  const value = forcingValue();
  if (value === undefined) return work();
  process.env[OVERRIDE] = "0";
  try {
    return work();
  } finally {
    process.env[OVERRIDE] = value;
  }
}

/** A worker can change only its own copy of the environment, which native code does not see. */
export function requireFullPrecision(): void {
  if (!isMainThread && forcingValue()) throw new Error(`${OVERRIDE} is set, which would cost float32 its precision`);
}
