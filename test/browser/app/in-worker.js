import { runOperations } from "./operations.js";

addEventListener("message", async ({ data }) => postMessage(await runOperations(data).catch((error) => error)));
