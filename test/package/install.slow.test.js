// Installs the package as its users do, which needs npm's registry. VOXKILN_NODES names further Node.js binaries to run
// it with, separated as in PATH.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { installInto, run, succeeds } from "./projects.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const FURTHER_NODES = (process.env.VOXKILN_NODES ?? "").split(delimiter).filter(Boolean);

/** What program.ts must find, each by inspection of its input. */
const ANSWERS = {
  sum: 5000,
  kernel: [2, 4, 6],
  peaks: [4, 8, 9, 11, 22, 20],
  nearest: [2],
  solution: [3, 2],
  zeroFrequency: 12,
  spots: 2,
  labelsInBlocks: [0, 1, 2],
  layers: ["image"],
};

/** TypeScript 5 and the newest each meet both ways to resolve, with and without the types of Node.js and the DOM. */
const COMPILATIONS = [
  { typescript: "latest", resolution: "nodenext" },
  { typescript: "latest", resolution: "bundler", dom: true },
  { typescript: "latest", resolution: "bundler", nodeTypes: "latest" },
  { typescript: "latest", resolution: "nodenext", nodeTypes: "latest", dom: true },
  { typescript: "5", resolution: "bundler" },
  { typescript: "5", resolution: "nodenext", nodeTypes: "20", dom: true },
  { typescript: "5.7", resolution: "nodenext", nodeTypes: "20" },
];

const hasRegistry = await succeeds(ROOT, "npm", ["view", "tslib", "version", "--fetch-retries=0"]);
const hasGit = await succeeds(ROOT, "git", ["--version"]);

describe("the installed package", { skip: !hasRegistry && "npm's registry cannot be reached" }, () => {
  let scratch, tarball;
  const at = (...path) => join(scratch, ...path);
  const FULL = "mätningar 測定 & more";

  before(async () => {
    scratch = mkdtempSync(join(tmpdir(), "voxkiln-install-"));
    await run(ROOT, "npm", ["pack", "--pack-destination", scratch]);
    tarball = at(`${manifest.name}-${manifest.version}.tgz`);
    assert.doesNotMatch(await installInto(at(FULL), [tarball]), /deprecated|EBADENGINE/);
  });
  after(() => rmSync(scratch, { recursive: true, force: true }));

  /** The folder of a package, which is installed by itself at first use. */
  async function tool(name, version) {
    const project = at("tools", name, version);
    if (!existsSync(project)) await installInto(project, [`${name}@${version}`]);
    return join(project, "node_modules", name);
  }

  async function compile(folder, { typescript, resolution, nodeTypes, dom }) {
    // The second file is never run. It holds wrong calls too, which each compiler must refuse.
    cpSync(join(ROOT, "test", "package", "program.ts"), at(folder, "program.ts"));
    cpSync(join(ROOT, "test", "types", "usage.ts"), at(folder, "usage.ts"));
    const compilerOptions = {
      target: "es2022",
      module: resolution === "bundler" ? "esnext" : resolution,
      moduleResolution: resolution,
      lib: dom ? ["es2022", "dom"] : ["es2022"],
      types: nodeTypes ? ["node"] : [],
      typeRoots: nodeTypes ? [dirname(await tool("@types/node", nodeTypes))] : [],
      strict: true,
      exactOptionalPropertyTypes: true,
      skipLibCheck: false,
      declaration: true,
    };
    const files = ["program.ts", "usage.ts"];
    writeFileSync(at(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, files }));
    await run(at(folder), process.execPath, [join(await tool("typescript", typescript), "bin", "tsc")]);
  }

  async function voxkiln(folder, args, node) {
    const { stdout, stderr } = await run(
      at(folder),
      at(folder, "node_modules", ".bin", "voxkiln"),
      [...args, "--json"],
      node,
    );
    assert.doesNotMatch(stderr, /warning/i);
    return JSON.parse(stdout);
  }

  async function assertWorks(folder, node = process.execPath) {
    const output = mkdtempSync(at(folder, "démo "));
    // It fails unless it finds the objects that it made.
    await voxkiln(folder, ["demo", "-o", output], node);
    assert.ok(existsSync(join(output, "labels.tif")));

    await compile(folder, COMPILATIONS[0]);
    const { stdout, stderr } = await run(output, node, ["--pending-deprecation", at(folder, "program.js")]);
    assert.deepEqual({ answers: JSON.parse(stdout), stderr }, { answers: ANSWERS, stderr: "" });
  }

  function contentsOf(folder) {
    const installed = at(folder, "node_modules", manifest.name);
    const files = readdirSync(installed, { recursive: true }).filter((name) => /\.\w+$|LICENSE/.test(name));
    return new Map(files.map((name) => [name.replaceAll("\\", "/"), readFileSync(join(installed, name), "latin1")]));
  }

  test("holds the build, the manual and the licences, and imports just what it declares", () => {
    const contents = contentsOf(FULL);
    const expected = /^(LICENSE|README\.md|package\.json|docs\/.*\.(md|png|svg)|dist\/.*\.(js|d\.ts|json))$/;
    assert.deepEqual(
      [...contents.keys()].filter((name) => !expected.test(name)),
      [],
    );
    assert.match(JSON.parse(contents.get("dist/viewer/page.json")).licences, /^@niivue\/niivue /m);

    const IMPORT = /(?:^(?:import|export) .*from |\bimport\()"(?!node:)([a-z][\w-]*)/gm;
    const scripts = [...contents].filter(([name]) => name.endsWith(".js"));
    const imported = new Set(scripts.flatMap(([, code]) => [...code.matchAll(IMPORT)].map(([, name]) => name)));
    const { dependencies, optionalDependencies, peerDependencies } = manifest;
    const declared = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
    assert.deepEqual([...imported].sort(), declared.sort());
  });

  for (const node of [process.execPath, ...FURTHER_NODES]) {
    test(`runs the demo and a program with ${node}`, async (t) => {
      const version = (await run(ROOT, node, ["--print", "process.versions.node"])).stdout.trim();
      t.diagnostic(`Node.js ${version}`);
      const { versions, missing } = await voxkiln(FULL, ["doctor"], node);
      assert.equal(versions.node, version);
      for (const { cause } of missing) assert.doesNotMatch(cause, /Cannot find (package|module)/);
      await assertWorks(FULL, node);
    });
  }
  if (FURTHER_NODES.length === 0) test("runs with other versions of Node.js", { skip: "VOXKILN_NODES is not set" });

  for (const compilation of COMPILATIONS) {
    test(`has types for ${JSON.stringify(compilation)}`, () => compile(FULL, compilation));
  }

  test("works on the CPU without optional dependencies, and says what is missing", async () => {
    await installInto(at("lean"), ["--omit=optional", tarball]);
    // A script would be koffi's, which without its binary needs CMake and a compiler.
    const { packages } = JSON.parse(readFileSync(at("lean", "node_modules", ".package-lock.json"), "utf8"));
    assert.deepEqual(
      Object.keys(packages).filter((name) => packages[name].hasInstallScript),
      [],
    );
    await assertWorks("lean");

    const { devices, missing, defaultDevice } = await voxkiln("lean", ["doctor"]);
    assert.deepEqual([devices.map(({ id, works }) => [id, works]), defaultDevice], [[["cpu", true]], "cpu"]);
    const advice = Object.fromEntries(missing.map(({ kind, cause, cure }) => [kind, `${cause} ${cure}`]));
    assert.match(advice.webgpu, /"webgpu" did not load.*npm install/);
    assert.match(advice.cuda, process.platform === "darwin" ? /macOS/ : /koffi.*did not load.*optional dependencies/);
  });

  test("is built from a git URL into the same files", { skip: !hasGit && "git is not installed" }, async () => {
    const repository = at("source répo");
    const isBuilt = (name) => ["node_modules", "dist", ".git"].includes(name);
    // A copy, so that what is not committed yet is tested too.
    for (const name of readdirSync(ROOT).filter((name) => !isBuilt(name))) {
      cpSync(join(ROOT, name), join(repository, name), { recursive: true });
    }
    const settings = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
    for (const args of [["init"], ["add", "."], ["commit", "--message=All"]]) {
      await run(repository, "git", [...settings.flatMap((setting) => ["-c", setting]), ...args]);
    }

    // The build needs optional dependencies even where the user wants none.
    await installInto(at("from git"), ["--omit=optional", `git+${pathToFileURL(repository)}`]);
    const [built, packed] = ["from git", FULL].map(contentsOf);
    const names = new Set([...built.keys(), ...packed.keys()]);
    assert.deepEqual(
      [...names].filter((name) => built.get(name) !== packed.get(name)),
      [],
    );
    await assertWorks("from git");
  });
});
