/** Prints the diagnosis. */
import { describeBytes } from "../errors.js";
import { type Diagnosis, diagnose } from "./diagnosis.js";
import { CommandError } from "./failures.js";
import type { CommonFlags } from "./flags.js";
import { printJson, printLine } from "./output.js";

export async function runDoctor({ json }: CommonFlags): Promise<void> {
  const diagnosis = await diagnose();
  if (json) printJson(diagnosis);
  else describeDiagnosis(diagnosis).forEach(printLine);

  const failing = diagnosis.devices.filter(({ works }) => !works).map(({ id }) => id);
  if (failing.length > 0) throw new CommandError(`the test kernel failed on ${failing.join(" and ")}.`);
  if (diagnosis.devices.length === 0) throw new CommandError("there is no device to compute on.");
}

function describeDiagnosis(diagnosis: Diagnosis): string[] {
  const { versions, devices, missing, vendorLibraries, defaultDevice, defaultProblem } = diagnosis;
  return [
    `voxkiln ${versions.voxkiln}, Node.js ${versions.node}, ${versions.os}`,
    ...devices.flatMap(({ id, name, details, memoryBytes, works, problem }) => [
      "",
      `${id}: ${works ? "works" : "FAILS"}`,
      `  name:    ${name}`,
      `  details: ${details}`,
      ...(memoryBytes === undefined ? [] : [`  memory:  ${describeBytes(memoryBytes)}`]),
      `  test:    ${problem ?? "a kernel was compiled and run, and its result is right"}`,
    ]),
    ...missing.flatMap(({ kind, cause, cure }) => [
      "",
      `${kind}: missing`,
      `  cause:   ${cause}`,
      `  cure:    ${cure}`,
    ]),
    "",
    ...describeLibraries(vendorLibraries),
    "",
    `Default device: ${defaultDevice ?? `none. ${defaultProblem}`}`,
  ];
}

export function describeLibraries(report: Diagnosis["vendorLibraries"]): string[] {
  if (!report) {
    return [
      "cuBLAS, cuSOLVER and cuFFT: not looked for, since no CUDA device works",
      "  instead: voxkiln's own kernels",
    ];
  }
  const { device, turnedOffBy, libraries, searched } = report;
  const absence = turnedOffBy ? `turned off by ${turnedOffBy}` : "none found that works";
  return [
    ...libraries.flatMap(({ name, found, skipped, instead }) => [
      `${name}: ${found ? `version ${found.version} works on ${device}` : absence}`,
      found ? `  file:    ${found.path}` : `  instead: ${instead}`,
      ...skipped.map(({ path, reason }) => `  skipped: ${path}: ${reason}`),
    ]),
    ...searched.flatMap(({ place, folders }) => [
      `Looked in ${place}:${folders.length === 0 ? " no such folder" : ""}`,
      ...folders.map((folder) => `  ${folder}`),
    ]),
  ];
}
