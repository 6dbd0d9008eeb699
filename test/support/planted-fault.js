// Launches a kernel with the fault that a tool of compute-sanitizer must find. scripts/sanitize.js names the tool.
import { add, kernel } from "voxkiln";
import { onEveryDevice } from "./devices.js";

const THREADS = 128;

const FAULTS = {
  memcheck: kernel(
    function plantedOverrun(k, values, far) {
      values[k.index[0]] = values[far];
    },
    { checked: false },
  ),
  racecheck: kernel(
    function plantedRace(k, values, _far) {
      const tile = k.shared("float32", k.groupSize);
      tile[k.thread] = values[k.thread];
      values[k.thread] = tile[k.groupSize - 1 - k.thread];
    },
    { groupSize: THREADS },
  ),
};

onEveryDevice("a planted fault", (test) => {
  test("is launched among sound kernels", { kinds: ["cuda"] }, async (device) => {
    const values = add(device.ones([THREADS]), 1);
    FAULTS[process.argv[2]].launch([THREADS], values, 2 ** 28);
    await values.read();
  });
});
