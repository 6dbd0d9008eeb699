import type { Command } from "commander";
import { DEVICE_KINDS, probe } from "../backends/discovery.js";

/** Starts the driver that a command is going to ask first, so that the wait for it passes while the library loads. */
export function wakeDriver(command: Command): void {
  if (!command.options.some(({ long }) => long === "--device")) return;
  const wish: string = command.opts().device ?? process.env.VOXKILN_DEVICE ?? "";
  const kind = DEVICE_KINDS.find((name) => wish.toLowerCase().startsWith(name)) ?? DEVICE_KINDS[0];
  // Opening the device meets any failure again, and reports it.
  probe(kind).catch(() => {});
}
