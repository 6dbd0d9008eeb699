/** The functions of cuSOLVER's dense interface that are used. */
import { forEveryType } from "./conventions.js";
import { HOST, INT, LONG, POINTER, SIZE, type Signatures } from "./native.js";

export const PREFIX = "cusolverDn";

const HANDLE = POINTER;
const SETTINGS = POINTER;
const INFO = POINTER;
const MATRIX = [POINTER, INT];
const WORK = [POINTER, INT];
const EIGEN = [HANDLE, INT, INT, INT, ...MATRIX, POINTER];
const FACTORS = [...MATRIX, POINTER, ...MATRIX, ...MATRIX];

/** For a routine whose size query takes the same arguments, but for the workspace and `info`. */
function withQuery(routine: string, before: string[], after: string[] = []): Signatures {
  return { [routine]: [...before, ...WORK, INFO, ...after], [`${routine}_bufferSize`]: [...before, HOST, ...after] };
}

export const SIGNATURES: Signatures = {
  cusolverDnCreate: [HOST],
  cusolverDnSetStream: [HANDLE, POINTER],
  cusolverDnCreateSyevjInfo: [HOST],
  cusolverDnCreateGesvdjInfo: [HOST],
  ...forEveryType(PREFIX, {
    getrf_bufferSize: [HANDLE, INT, INT, ...MATRIX, HOST],
    getrf: [HANDLE, INT, INT, ...MATRIX, POINTER, POINTER, INFO],
    getrs: [HANDLE, INT, INT, INT, ...MATRIX, POINTER, ...MATRIX, INFO],
    geqrf_bufferSize: [HANDLE, INT, INT, ...MATRIX, HOST],
    geqrf: [HANDLE, INT, INT, ...MATRIX, POINTER, ...WORK, INFO],
    gesvd_bufferSize: [HANDLE, INT, INT, HOST],
    gesvd: [HANDLE, "int8_t", "int8_t", INT, INT, ...FACTORS, ...WORK, POINTER, INFO],
    ...withQuery("potrf", [HANDLE, INT, INT, ...MATRIX]),
    ...withQuery("orgqr", [HANDLE, INT, INT, INT, ...MATRIX, POINTER]),
    ...withQuery("syevd", EIGEN),
    ...withQuery("syevjBatched", EIGEN, [SETTINGS, INT]),
    ...withQuery("gesvdj", [HANDLE, INT, INT, INT, INT, ...FACTORS], [SETTINGS]),
    ...withQuery("gesvdjBatched", [HANDLE, INT, INT, INT, ...FACTORS], [SETTINGS, INT]),
  }),
};

// The later, generic functions take each array's type before it, and a workspace on the host too.
const TYPED_VECTOR = [INT, POINTER];
const TYPED_MATRIX = [...TYPED_VECTOR, LONG];
const WORKSPACES = [POINTER, SIZE, HOST, SIZE];
const POLAR = [
  HANDLE,
  SETTINGS,
  INT,
  INT,
  LONG,
  LONG,
  ...TYPED_MATRIX,
  ...TYPED_VECTOR,
  ...TYPED_MATRIX,
  ...TYPED_MATRIX,
  INT,
];
const GENERIC_EIGEN = [HANDLE, SETTINGS, INT, INT, LONG, ...TYPED_MATRIX, ...TYPED_VECTOR, INT];

export const GESVDP_SIGNATURES: Signatures = {
  cusolverDnCreateParams: [HOST],
  cusolverDnXgesvdp_bufferSize: [...POLAR, HOST, HOST],
  cusolverDnXgesvdp: [...POLAR, ...WORKSPACES, INFO, HOST],
};

export const SYEV_BATCHED_SIGNATURES: Signatures = {
  cusolverDnCreateParams: [HOST],
  cusolverDnXsyevBatched_bufferSize: [...GENERIC_EIGEN, HOST, HOST, LONG],
  cusolverDnXsyevBatched: [...GENERIC_EIGEN, ...WORKSPACES, INFO, LONG],
};
