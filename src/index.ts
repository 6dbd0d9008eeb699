export type {} from "./ambient.js";
export type { AppendList, AppendListOptions, AppendStatus } from "./array/append-list.js";
export type { Device, MemoryUse } from "./array/device.js";
export * from "./array/functions.js";
export type { HostArray, ListOf, NestedValues } from "./array/host-data.js";
export { NDArray } from "./array/ndarray.js";
export { listDevices, type OpenDeviceOptions, openDevice } from "./array/open.js";
export { argsort, type SortOptions, sort } from "./array/order/sort.js";
export type { Slice } from "./array/slicing.js";
export * from "./array/summaries.js";
export type { Timing, TimingOptions } from "./array/timing.js";
export { type Kernel, type KernelOptions, kernel } from "./array/user-kernel.js";
export { type Vectorized, vectorize } from "./array/vectorize.js";
export type { DeviceFeature, DeviceInfo, DeviceKind } from "./backends/contract.js";
export type { Target } from "./backends/listing.js";
export type { Append, Float, In, Int, Mat3, Out, Thread, Vec3 } from "./compiler/language.js";
export type { Complex, ComplexType, DType, FloatType, RealType, Scalar, TypedArray } from "./dtype.js";
export {
  ArgumentError,
  DeviceError,
  FileError,
  KernelError,
  LinAlgError,
  OutOfMemoryError,
  VoxkilnError,
} from "./errors.js";
export type { Shape } from "./shape.js";
