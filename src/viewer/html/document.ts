/** The HTML around the page's script and data. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Compressed } from "./blocks.js";
import type { Scene } from "./scene.js";

/** What scripts/bundle-viewer.js makes of ../page. */
interface Bundle {
  readonly script: string;
  readonly style: string;
  readonly licences: string;
}

function escapeText(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** In pieces, since each block is large. */
export async function writeDocument(scene: Scene, blocks: readonly Compressed[]): Promise<string[]> {
  const bundle = await readFile(new URL("../page.json", import.meta.url), "utf8");
  const { script, style, licences }: Bundle = JSON.parse(bundle);
  // The browser then refuses any request, and any script but this one.
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; img-src data:`;
  return [
    `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeText(scene.title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<p id="message" role="status">Loading. This page needs JavaScript.</p>
<pre id="licences" popover>${escapeText(licences)}</pre>
<script id="scene" type="application/json">${JSON.stringify(scene).replaceAll("<", "\\u003c")}</script>
`,
    ...blocks.map(
      ({ bytes }, place) =>
        `<script id="block-${place}" type="application/octet-stream">${bytes.toString("base64")}</script>\n`,
    ),
    `<script>${script}</script>\n</body>\n</html>\n`,
  ];
}
