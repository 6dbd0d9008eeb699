/** Where a worker thread starts in Node.js. */
import { workerData } from "node:worker_threads";
import { runChunksForever, type WorkerSetup } from "./worker-loop.js";

runChunksForever(workerData as WorkerSetup);
