import * as voxkiln from "voxkiln";
import * as io from "voxkiln/io";
import { runOperations } from "./operations.js";

function runInWorker(request) {
  const worker = new Worker(new URL("./in-worker.js", import.meta.url), { type: "module" });
  worker.postMessage(request);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data instanceof Error ? reject(data) : resolve(data));
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

globalThis.app = { ...voxkiln, ...io, runOperations, runInWorker };
