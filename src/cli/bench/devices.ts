/** Which devices are set against the CPU. */
import { openDevice, surveyDevices } from "../../array/open.js";
import type { DeviceInfo, DeviceKind, MissingDevice } from "../../backends/contract.js";
import { probe } from "../../backends/discovery.js";

export interface Rival {
  readonly info: DeviceInfo;
  readonly isEmulated: boolean;
  /** Why it is not timed, if it is not. */
  readonly excuse?: string;
}

export interface Field {
  readonly rivals: readonly Rival[];
  /** Empty if the user named the devices. */
  readonly missing: readonly MissingDevice[];
}

/** `names` has commas between them. Without it, all devices take part but those that are emulated. */
export async function chooseRivals(names: string | undefined): Promise<Field> {
  const { devices, missing } =
    names === undefined
      ? await surveyDevices()
      : { devices: await Promise.all(names.split(",").map((name) => openDevice(name))), missing: [] };
  const rivals = new Map<string, Rival>();
  for (const info of devices.filter(({ kind }) => kind !== "cpu")) {
    const isEmulated = (await emulatedIds(info.kind)).includes(info.id);
    const excuse = `it is emulated in software. --device ${info.id} times it even so.`;
    rivals.set(info.id, { info, isEmulated, excuse: isEmulated && names === undefined ? excuse : undefined });
  }
  return { rivals: [...rivals.values()], missing };
}

async function emulatedIds(kind: DeviceKind): Promise<string[]> {
  const result = await probe(kind);
  return "found" in result ? result.found.filter(({ isLastResort }) => isLastResort).map(({ info }) => info.id) : [];
}
