/** Results on standard output. */
import type { DeviceInfo } from "../backends/contract.js";

/** `voxkiln ... | head` must still finish its files. Output that is lost in any other way is a failure. */
export function tolerateClosedPipes(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE" || error.code === "ERR_STREAM_DESTROYED") return;
    process.stderr.write(`voxkiln: cannot write to standard output: ${error.message}\n`);
    process.exitCode = 1;
  });
}

/** A file's name or unit may hold control characters, which a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}

export function printLine(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: object): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function describeCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeLength(length: number): string {
  return String(Number(length.toPrecision(3)));
}

export function describeDuration(milliseconds: number): string {
  return milliseconds < 999.5 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** How JSON names a device. */
export type DeviceRecord = Pick<DeviceInfo, "id" | "kind" | "name" | "details">;

export function describeDevice({ id, kind, name, details }: DeviceInfo): DeviceRecord {
  return { id, kind, name, details };
}

export function roundedTimings(timings: Readonly<Record<string, number>>): Record<string, number> {
  return Object.fromEntries(Object.entries(timings).map(([step, time]) => [step, Number(time.toFixed(2))]));
}
