import { decodeLzw } from "../tiff/lzw.js";
import { answerRequests } from "./threads.js";

answerRequests(([input, output]: Uint8Array[]) => decodeLzw(input, output));
