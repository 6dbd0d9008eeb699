// The peers that are JavaScript libraries, which run in this process.
import { copyToHost } from "../host.js";

const [WARM_UPS, RUNS] = [3, 9];

/** Each takes two float32 matrices on the host, and gives the work to time. */
const PRODUCTS = {
  async "jax-js"(factors) {
    const { defaultDevice, init, numpy } = await import("@jax-js/jax");
    await init("wasm");
    defaultDevice("wasm");
    const [a, b] = factors.map(({ data, shape }) => numpy.array(data, { shape }));
    return async () => {
      const product = numpy.matmul(a.ref, b.ref);
      await product.blockUntilReady();
      return { read: () => product.data(), dispose: () => product.dispose() };
    };
  },

  async "numpy-ts"(factors) {
    const { array, matmul } = await import("numpy-ts");
    const [a, b] = factors.map(({ data, shape }) => array(data, "float32").reshape(...shape));
    return () => {
      const product = matmul(a, b);
      return { read: () => product.data.slice(), dispose: () => product.dispose() };
    };
  },
};

async function timeRuns(work) {
  const samples = [];
  let last;
  for (let run = 0; run < WARM_UPS + RUNS; run++) {
    last?.dispose();
    const start = performance.now();
    last = await work();
    if (run >= WARM_UPS) samples.push(performance.now() - start);
  }
  samples.sort((a, b) => a - b);
  return {
    timing: { median: samples[RUNS >> 1], min: samples[0], max: samples.at(-1), samples },
    data: await last.read(),
  };
}

/** Stands in for the Python peer in a row about `matmul`, and answers with the faster library. */
export const javascriptPeer = {
  async time(_task, { a, b }) {
    const factors = [await copyToHost(a), await copyToHost(b)];
    const replies = [];
    for (const [name, prepare] of Object.entries(PRODUCTS))
      replies.push({ name, ...(await timeRuns(await prepare(factors))) });
    const [{ name, timing, data }, slower] = replies.sort((x, y) => x.timing.median - y.timing.median);
    const note = `${slower.name} took ${Math.round(slower.timing.median)} ms`;
    return { name, timing, note, result: { data, shape: [a.shape[0], b.shape[1]] } };
  },
};
