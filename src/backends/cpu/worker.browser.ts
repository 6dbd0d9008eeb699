/** Where a worker thread starts in a browser. */
import { runChunksForever, type WorkerSetup } from "./worker-loop.js";

addEventListener("message", ({ data }: MessageEvent<WorkerSetup>) => runChunksForever(data));
