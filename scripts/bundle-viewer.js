// Bundles the viewer's page with NiiVue into dist/viewer/page.json, so that users need not install it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const page = join(root, "src", "viewer", "page");
const read = (...path) => readFileSync(join(...path), "utf8");

/** The page has NiiVue neither read Zarr, whose codecs outweigh all the rest, nor use its font and its textures. */
const withoutUnusedParts = {
  name: "without unused parts",
  setup(bundler) {
    bundler.onResolve({ filter: /^zarrita$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "module.exports = {};" }));
    bundler.onLoad({ filter: /niivue[\\/]index\.js$/ }, ({ path }) => ({
      contents: read(path).replace(/"data:image\/\w+;base64,[^"]+"/g, '""'),
    }));
  },
};

function noticeOf(folder) {
  const { name, version } = JSON.parse(read(root, folder, "package.json"));
  const file = readdirSync(join(root, folder)).find((entry) => /^licen[cs]e/i.test(entry));
  // NiiVue's package leaves out the licence file of its repository.
  if (!file && name !== "@niivue/niivue") throw new Error(`${name} is bundled, but has no licence file.`);
  return `${name} ${version}\n\n${(file ? read(root, folder, file) : read(page, "niivue-licence.txt")).trim()}`;
}

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: [join(page, "main.ts"), join(page, "style.css")],
  outdir: "page",
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
  metafile: true,
  write: false,
  plugins: [withoutUnusedParts],
});
const textOf = (extension) => outputFiles.find(({ path }) => path.endsWith(extension)).text;
const packages = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [`voxkiln\n\n${read(root, "LICENSE").trim()}`, ...[...new Set(packages)].sort().map(noticeOf)];

const bundle = {
  // esbuild escapes "</script". After the opening of a comment, a browser could still miss the script's end.
  script: textOf(".js").replaceAll("<!--", "\\x3c!--"),
  style: textOf(".css"),
  licences: notices.join(`\n\n${"-".repeat(78)}\n\n`),
};
writeFileSync(join(root, "dist", "viewer", "page.json"), JSON.stringify(bundle));
