export { LinAlgError } from "../errors.js";
export { type Eigh, type EighOptions, eigh, eigvalsh } from "./eigh.js";
export { dot, type MatmulOptions, matmul } from "./matmul.js";
export { type Qr, type QrOptions, qr } from "./qr.js";
export { type Svd, type SvdOptions, svd, svdvals } from "./svd.js";
export { type CholeskyOptions, cholesky } from "./systems/cholesky.js";
export { det, slogdet } from "./systems/det.js";
export { inv, solve } from "./systems/solve.js";
