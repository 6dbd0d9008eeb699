// Above 1024 columns a GPU takes its reflectors in larger blocks.
import { checkFactors, FACTORISATIONS } from "./factor-checks.js";
import { hardMatrices } from "./hard-matrices.js";
import { onEverySetup } from "./support.js";

onEverySetup("factorisations of a million entries", (_test, each) => {
  for (const operation of FACTORISATIONS) {
    each(operation, { large: true, kinds: ["cuda", "webgpu"] }, async (device, dtype) => {
      const isHermitian = operation === "eigh";
      const names = dtype.startsWith("float") ? ["ill-conditioned", "ones"] : ["random"];
      for (const name of names) {
        const matrices = hardMatrices(1100, isHermitian ? 1100 : 1030, dtype, isHermitian, [name]);
        await checkFactors(device, operation, matrices, dtype);
      }
    });
  }
});
