import { Command, InvalidArgumentError } from "commander";

const LEAST_SIZE = 32;

function parseSize(text) {
  const size = Number(text);
  if (Number.isInteger(size) && size >= LEAST_SIZE) return size;
  throw new InvalidArgumentError(`It must be a whole number of ${LEAST_SIZE} or more.`);
}

export function parseOptions() {
  return new Command("npm run bench --")
    .description("Times voxkiln against CuPy, SciPy and scikit-image, and checks that the results agree.")
    .option("--device <name>", "cpu, cuda, cuda:1 or part of a name (default: the best one)")
    .option("--size <voxels>", "the side of the cube (default: 512 on a GPU, 256 on the CPU)", parseSize)
    .option("--only <parts...>", "run the rows whose names contain one of these")
    .option("--no-peers", "time voxkiln alone, without Python; results are marked as unchecked")
    .option("--json <file>", "also write every sample and figure to this file")
    .option("--profile", "show the device's time in each kernel, from one more run")
    .addHelpText("after", "\nVOXKILN_PYTHON names the interpreter (default: python3).")
    .addHelpText("after", "VOXKILN_SAMPLE_DATA names the folder that holds embryo-16-nuclei.tif.")
    .addHelpText("after", "\nExample: npm run bench -- --device cpu --size 128 --only gaussian peaks")
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
    .parse()
    .opts();
}
