import type { DeviceKind, Probe } from "./contract.js";

/** In order of preference. Each back end is loaded only when it is asked about. */
const PROBES: Record<DeviceKind, () => Promise<Probe>> = {
  cuda: async () => (await import("#backends/cuda/probe")).probeCuda(),
  webgpu: async () => (await import("./webgpu/probe.js")).probeWebGpu(),
  cpu: async () => (await import("./cpu/backend.js")).probeCpu(),
};

export const DEVICE_KINDS = Object.keys(PROBES) as readonly DeviceKind[];

const probed = new Map<DeviceKind, Promise<Probe>>();

export function probe(kind: DeviceKind): Promise<Probe> {
  if (!probed.has(kind)) probed.set(kind, PROBES[kind]());
  return probed.get(kind) as Promise<Probe>;
}
