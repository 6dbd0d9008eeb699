/** The folders in which installers, conda and pip leave NVIDIA's libraries. */
import { dirname, isAbsolute, join } from "node:path";
import type { VendorReport } from "../../vendor-contract.js";
import { isFolder, linesOf, realPathOf, under } from "./folders.js";

export interface System {
  readonly isWindows: boolean;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** What Linux's fixed paths start from. */
  readonly root: string;
}

type Places = Record<string, string[]>;

const CONDA_ROOTS = ["*conda*", "*forge*", "*mamba*"];

/** In order of preference. A folder is listed once, however many ways lead to it. */
export function listPlaces(system: System): VendorReport["searched"] {
  const seen = new Set<string | undefined>();
  const isNew = (folder: string): boolean => seen.size < seen.add(realPathOf(folder)).size;
  return Object.entries(system.isWindows ? windowsPlaces(system) : linuxPlaces(system)).map(([place, folders]) => ({
    place,
    folders: folders.filter(isFolder).filter(isNew),
  }));
}

function linuxPlaces(system: System): Places {
  const root = [system.root];
  const home = pathsIn(system, "HOME");
  const inToolkits = (toolkits: string[]): string[] => under(toolkits, "lib64", "lib", "targets/*/lib");
  const conda = condaEnvironments(system, home, [...home, ...under(home, ".local/share"), ...under(root, "opt")]);
  const pythons = [
    ...pathsIn(system, "VIRTUAL_ENV"),
    ...conda,
    ...pathsIn(system, "PATH").map(dirname),
    ...pathsIn(system, "PYTHONUSERBASE"),
    ...under(home, ".local", "*venv*", ".virtualenvs/*", ".pyenv/versions/*"),
    ...under(root, "usr/local", "usr", "opt/*venv*"),
  ];
  const packages = [...pathsIn(system, "PYTHONPATH"), ...under(pythons, "lib*/python*/*-packages")];
  return {
    "the loader's path": [
      ...pathsIn(system, "LD_LIBRARY_PATH"),
      ...configuredFolders(system.root, join(system.root, "etc/ld.so.conf"), new Set()),
      ...under(root, "usr/lib/*-linux-gnu", "usr/lib64", "usr/lib", "lib64", "lib", "usr/local/lib"),
    ],
    "CUDA_PATH and CUDA_HOME": inToolkits(pathsIn(system, "CUDA_PATH", "CUDA_HOME")),
    "the usual install folders": inToolkits(
      under(root, "usr/local/cuda", "usr/local/cuda*", "opt/cuda*", "usr/lib/cuda", "opt/nvidia/hpc_sdk/*/*/math_libs"),
    ),
    "conda environments": under(conda, "lib", "targets/*/lib"),
    "pip's folders": under(packages, "nvidia/*/lib"),
  };
}

function windowsPlaces(system: System): Places {
  const home = pathsIn(system, "USERPROFILE");
  const programs = pathsIn(system, "PROGRAMFILES");
  const local = pathsIn(system, "LOCALAPPDATA");
  const path = pathsIn(system, "PATH");
  const inToolkits = (toolkits: string[]): string[] => under(toolkits, "bin", "bin/*64");
  const conda = condaEnvironments(system, home, [...home, ...local, ...pathsIn(system, "PROGRAMDATA")]);
  const pythons = [
    ...pathsIn(system, "VIRTUAL_ENV"),
    ...conda,
    ...under(path, "", ".."),
    ...under(home, "*venv*", ".virtualenvs/*"),
    ...under(local, "Programs/Python/*", "Python/*"),
    ...under(programs, "Python*"),
  ];
  const packages = [
    ...pathsIn(system, "PYTHONPATH"),
    ...under(pythons, "Lib/site-packages"),
    ...under(pathsIn(system, "APPDATA"), "Python/*/site-packages"),
    ...under(local, "Packages/PythonSoftwareFoundation*/LocalCache/local-packages/*/site-packages"),
  ];
  return {
    "the loader's path": path,
    "CUDA_PATH and CUDA_HOME": inToolkits(pathsIn(system, "CUDA_PATH", "CUDA_HOME")),
    "the usual install folders": inToolkits(under(programs, "NVIDIA GPU Computing Toolkit/CUDA/*")),
    "conda environments": inToolkits(under(conda, "Library", "")),
    "pip's folders": [...inToolkits(under(packages, "nvidia/*")), ...under(packages, "torch/lib")],
  };
}

/** Relative entries are left out, so that code is never loaded from whatever folder a program is started in. */
function pathsIn({ env, isWindows }: System, ...variables: string[]): string[] {
  const isNamed = (key: string, variable: string): boolean => (isWindows ? key.toUpperCase() : key) === variable;
  return variables
    .flatMap((variable) => Object.keys(env).filter((key) => isNamed(key, variable)))
    .flatMap((key) => env[key]?.split(isWindows ? ";" : ":") ?? [])
    .map((entry) => entry.replace(/^"|"$/g, ""))
    .filter(isAbsolute);
}

function condaEnvironments(system: System, home: string[], parentsOfRoots: string[]): string[] {
  const roots = [
    ...pathsIn(system, "MAMBA_ROOT_PREFIX"),
    ...under(pathsIn(system, "CONDA_EXE"), "../.."),
    ...under(parentsOfRoots, ...CONDA_ROOTS),
  ];
  const registered = under(home, ".conda/environments.txt").flatMap(linesOf).filter(isAbsolute);
  return [...pathsIn(system, "CONDA_PREFIX"), ...registered, ...under(roots, "", "envs/*")];
}

/** The folders that an ld.so.conf names, with those of the files that it includes. */
function configuredFolders(root: string, file: string, visited: Set<string | undefined>): string[] {
  if (visited.size === visited.add(realPathOf(file)).size) return [];
  return linesOf(file).flatMap((line) => {
    const entry = line.split("#")[0].trim();
    const [keyword, ...patterns] = entry.split(/\s+/);
    if (keyword !== "include") return entry.startsWith("/") ? [join(root, entry)] : [];
    return patterns
      .flatMap((pattern) => under([pattern.startsWith("/") ? root : dirname(file)], pattern))
      .flatMap((included) => configuredFolders(root, included, visited));
  });
}
