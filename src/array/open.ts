/** Finding and opening devices. */
import type {
  BackendOptions,
  Candidate,
  DeviceFeature,
  DeviceInfo,
  DeviceKind,
  MissingDevice,
} from "../backends/contract.js";
import { DEVICE_KINDS, probe } from "../backends/discovery.js";
import { ArgumentError, DeviceError, describeValue } from "../errors.js";
import { requireBoolean, requireChoice, requireNumber, requireOptions, wholeFrom } from "./arguments.js";
import { Device } from "./device.js";
import { Engine } from "./engine.js";

export interface OpenDeviceOptions {
  /** Devices that lack one of these are passed over. */
  needs?: readonly DeviceFeature[];
  /** How many threads the CPU device uses. Default: one per core. */
  threads?: number;
  /** False keeps cuBLAS, cuSOLVER and cuFFT unused, as VOXKILN_VENDOR_LIBRARIES=0 does. */
  vendorLibraries?: boolean;
}

export interface EngineOptions extends BackendOptions {
  /** Turns bounds checks on in the library's own kernels too. */
  readonly checksAll?: boolean;
}

export interface Survey {
  readonly devices: DeviceInfo[];
  readonly missing: MissingDevice[];
}

/** Opening a device twice gives the same one, so that arrays from different parts of a program work together. */
const engines = new Map<string, Promise<Engine>>();

/** The devices that are present, best first, and for each absent kind the cause and the cure. */
export async function surveyDevices(): Promise<Survey> {
  const probes = await Promise.all(DEVICE_KINDS.map(probe));
  const found = probes.flatMap((result) => ("found" in result ? result.found : []));
  return {
    devices: found
      .toSorted((a, b) => Number(a.isLastResort ?? false) - Number(b.isLastResort ?? false))
      .map(({ info }) => info),
    missing: probes.flatMap((result) => ("missing" in result ? [result.missing] : [])),
  };
}

/** The devices that `openDevice` can open, best first. */
export async function listDevices(): Promise<DeviceInfo[]> {
  return (await surveyDevices()).devices;
}

/**
 * Opens a device by kind ("cpu", "cuda", "webgpu"), by id ("cuda:1"), by part of its name ("RTX"), or the best one ("auto", or
 * the variable VOXKILN_DEVICE). A list is tried in order. A device that was asked for is never swapped for another.
 */
export async function openDevice(
  request?: string | readonly string[],
  options: OpenDeviceOptions = {},
): Promise<Device> {
  requireOptions("openDevice", options, ["needs", "threads", "vendorLibraries"]);
  const needs = [options.needs ?? []]
    .flat()
    .map((need) => requireChoice<DeviceFeature>("openDevice", "needs", need, ["float64"]));
  const threads =
    options.threads === undefined
      ? undefined
      : requireNumber("openDevice", "threads", options.threads, wholeFrom(1, 1024));
  const vendorLibraries = requireBoolean("openDevice", "vendorLibraries", options.vendorLibraries ?? true);
  return openWith(request, needs, { threads, vendorLibraries });
}

export async function openWith(
  request: string | readonly string[] | undefined,
  needs: readonly DeviceFeature[],
  options: EngineOptions,
): Promise<Device> {
  const wishes = [request ?? (globalThis.process?.env.VOXKILN_DEVICE || "auto")].flat();
  if (wishes.length === 0 || wishes.some((wish) => typeof wish !== "string" || wish.trim() === "")) {
    const expected = 'a name such as "cpu", "cuda" or "auto", or a list of names';
    throw new ArgumentError("openDevice", { argument: "request", expected, received: describeValue(request) });
  }

  const obstacles = new Set<string>();
  for (const wish of wishes) {
    for await (const candidate of candidatesFor(wish.trim().toLowerCase(), obstacles)) {
      const { id, features } = candidate.info;
      const lacking = needs.filter((need) => !features.includes(need));
      try {
        if (lacking.length === 0) return new Device(await engineFor(candidate, options));
        obstacles.add(`${id} lacks ${lacking.join(" and ")}.`);
      } catch (error) {
        // Another program may hold the GPU exclusively, or all of its memory.
        if (!(error instanceof DeviceError)) throw error;
        obstacles.add(`${id} could not be opened (${error.message})`);
      }
    }
  }
  const present = (await listDevices()).map(({ id, name }) => `"${id}" (${name})`).join(", ");
  const asked = `${wishes.map(describeValue).join(" or ")}${request === undefined && wishes[0] !== "auto" ? " (from VOXKILN_DEVICE)" : ""}`;
  throw new DeviceError(
    "openDevice",
    [`No device matches ${asked}.`, ...obstacles, `Available: ${present || "none"}.`].join(" "),
  );
}

/** Lazily, so that asking for the CPU never loads a GPU driver. */
async function* candidatesFor(wish: string, obstacles: Set<string>): AsyncGenerator<Candidate> {
  const kind = wish.split(":")[0] as DeviceKind;
  const isKind = DEVICE_KINDS.includes(kind);
  const matches = ({ info, isLastResort }: Candidate): boolean => {
    if (isKind) return wish === kind || wish === info.id;
    return wish === "auto" ? !isLastResort : info.name.toLowerCase().includes(wish);
  };
  for (const searched of isKind ? [kind] : DEVICE_KINDS) {
    const result = await probe(searched);
    if ("found" in result) yield* result.found.filter(matches);
    else obstacles.add(`${result.missing.cause} ${result.missing.cure}`);
  }
}

async function engineFor(candidate: Candidate, options: EngineOptions): Promise<Engine> {
  const { id, kind } = candidate.info;
  const { vendorLibraries = true, ...others } = options;
  const key = JSON.stringify([id, kind === "cpu" ? others : options.checksAll, kind === "cuda" && vendorLibraries]);
  const open = async (): Promise<Engine> => new Engine(await candidate.open(options), options.checksAll ?? false);
  // Chained, so that calls at the same time share one opening, and a device that failed or was lost gets a new one.
  const engine = engines.get(key)?.then((known) => (known.backend.isLost ? open() : known), open) ?? open();
  engines.set(key, engine);
  return engine;
}
