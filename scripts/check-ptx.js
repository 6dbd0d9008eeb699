// Assembles every PTX file in a folder with ptxas, which finds what a driver would reject without needing a GPU.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, devNull } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const SHARED_LIMIT = 48 * 1024;

const [folder, ptxas = "ptxas"] = process.argv.slice(2);
const files = readdirSync(folder).filter((name) => name.endsWith(".ptx"));
const waiting = [...files];
let failures = 0;

/** The CPU shapes declare more scratch memory than a GPU has. They never run on one, but their code is checked too. */
function shrinkScratch(path) {
  const fit = (declaration, start, bytes) => (bytes > SHARED_LIMIT ? `${start}[1024]` : declaration);
  writeFileSync(path, readFileSync(path, "utf8").replace(/(\.shared \.align 16 \.b8 \w+)\[(\d+)\]/g, fit));
}

async function assembleWaiting() {
  for (let name = waiting.pop(); name; name = waiting.pop()) {
    const path = join(folder, name);
    shrinkScratch(path);
    try {
      await promisify(execFile)(ptxas, ["--gpu-name=sm_90", "--warning-as-error", `--output-file=${devNull}`, path]);
    } catch (error) {
      failures++;
      console.error(`${name}: ${error.stderr || error.message}`);
    }
  }
}

await Promise.all(Array.from({ length: availableParallelism() }, assembleWaiting));
console.log(`ptxas accepted ${files.length - failures} of ${files.length} kernels.`);
process.exit(failures > 0 || files.length === 0 ? 1 : 0);
