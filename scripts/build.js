// Installs and compiles whatever is missing or stale, so that `npm start`, `npm test` and installing work from a fresh clone.
// The arguments name further packages that the command after it needs.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const stamp = join(root, "dist", ".source-hash");
const RECIPES = ["tsconfig.json", "tsconfig.build.json", join("scripts", "bundle-viewer.js")];
const BUILD_NEEDS = ["typescript", "@types/node", "acorn", "esbuild", "@niivue/niivue", "koffi", "bullmq", "ioredis"];
const INSTALL_FLAGS = [
  "--no-save --no-audit --no-fund",
  // Otherwise npm would start this script again, as `prepare`.
  "--ignore-scripts",
  // The npm that started this script hands down its own settings. The compilers' binaries are optional dependencies.
  "--include=dev --include=optional --global=false --location=project --dry-run=false --prefix=.",
];

function run(command, args, options) {
  // Standard output belongs to the command that follows the build.
  const { status } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

function install(packages) {
  if (packages.every((name) => existsSync(join(root, "node_modules", name)))) return;
  // npm is a batch file on Windows, which only a shell can start.
  run(`npm install ${INSTALL_FLAGS.join(" ")}`, [], { shell: true });
}

function sourceHash() {
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((name) => /\.(ts|css|txt)$/.test(name));
  const hash = createHash("sha256");
  for (const name of [...RECIPES, ...sources.sort().map((source) => join("src", source))]) {
    hash.update(name).update(readFileSync(join(root, name)));
  }
  return hash.digest("hex");
}

const hash = sourceHash();
const stale = !existsSync(stamp) || readFileSync(stamp, "utf8") !== hash;
install([...Object.keys(manifest.dependencies), "fast-check", ...(stale ? BUILD_NEEDS : []), ...process.argv.slice(2)]);
if (stale) {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  run(process.execPath, [join(root, "node_modules", "typescript", "bin", "tsc"), "--project", "tsconfig.build.json"]);
  run(process.execPath, [join(root, "scripts", "bundle-viewer.js")]);
  // `npm link` does this only once, to a file that is now gone.
  chmodSync(join(root, manifest.bin.voxkiln), 0o755);
  writeFileSync(stamp, hash);
}
