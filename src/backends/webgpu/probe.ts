import { loadGpu } from "#backends/webgpu/source";
import { DeviceError, describeBytes } from "../../errors.js";
import type { Backend, Candidate, DeviceInfo, MissingDevice, Probe } from "../contract.js";

type Absence = Omit<MissingDevice, "kind">;

interface Adapters {
  requestAdapter(options: GPURequestAdapterOptions): Promise<GPUAdapter | null>;
  /** Why no adapter came. */
  explainAbsence(): Absence;
}

export type GpuSource = Adapters | Absence;

/** A device gets small defaults for these unless it asks for what its adapter has. */
const RAISED_LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
] as const;
/** WebGPU does not list adapters. A laptop with two GPUs answers these differently. */
const PREFERENCES = ["high-performance", "low-power"] as const;

export async function probeWebGpu(): Promise<Probe> {
  const source = await loadGpu();
  if ("cause" in source) return { missing: { kind: "webgpu", ...source } };
  const found: Candidate[] = [];
  for (const powerPreference of PREFERENCES) {
    const adapter = await source.requestAdapter({ powerPreference });
    if (!adapter) break;
    const info = describeAdapter(adapter, found.length);
    if (found.some((known) => known.info.name === info.name)) continue;
    found.push({ info, isLastResort: isSoftware(adapter), open: () => open(source, { powerPreference }, info) });
  }
  return found.length > 0 ? { found } : { missing: { kind: "webgpu", ...source.explainAbsence() } };
}

function isSoftware({ info }: GPUAdapter): boolean {
  const names = [info.vendor, info.architecture, info.device, info.description].join(" ");
  return info.isFallbackAdapter || /swiftshader|llvmpipe|lavapipe|\bwarp\b|basic.render/i.test(names);
}

function describeAdapter(adapter: GPUAdapter, ordinal: number): DeviceInfo {
  const { info, limits } = adapter;
  const largestArrayBytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize);
  const details = [
    `${isSoftware(adapter) ? "software" : "hardware"} adapter${info.description ? ` (${info.description})` : ""}`,
    `arrays up to ${describeBytes(largestArrayBytes)}`,
    `${limits.maxStorageBuffersPerShaderStage} arrays per kernel`,
    `${describeBytes(limits.maxComputeWorkgroupStorageSize)} of shared memory`,
  ];
  // Dawn spells names as identifiers, and browsers give only the vendor and the architecture.
  const name = (info.device || `${info.vendor} ${info.architecture}`).replace(/-+/g, " ").trim() || "WebGPU adapter";
  return {
    id: `webgpu:${ordinal}`,
    kind: "webgpu",
    name,
    memoryBytes: undefined,
    largestArrayBytes,
    features: [],
    details: details.join(", "),
  };
}

/** An adapter gives only one device, so each opening asks for it anew. */
async function open(source: Adapters, options: GPURequestAdapterOptions, info: DeviceInfo): Promise<Backend> {
  const [{ WebGpuBackend }, adapter] = await Promise.all([import("./backend.js"), source.requestAdapter(options)]);
  if (!adapter) throw new DeviceError("webgpu", source.explainAbsence().cause);
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]]));
  const requiredFeatures: GPUFeatureName[] = adapter.features.has("timestamp-query") ? ["timestamp-query"] : [];
  const device = await adapter.requestDevice({ requiredLimits, requiredFeatures }).catch((error: Error) => {
    throw new DeviceError("webgpu", error.message, { cause: error });
  });
  return new WebGpuBackend(info, device);
}
