import type { KernelIR } from "../../compiler/ir.js";
import { describeBytes, KernelError } from "../../errors.js";
import { roundUp } from "../../shape.js";
import type { Threading } from "../gpu/blocks.js";
import { walksRows } from "../gpu/schedule.js";
import { LaunchRecord } from "../launch-record.js";
import { type Recorder, refusal, trapErrors } from "./batches.js";
import type { TrackedBuffer } from "./buffers.js";
import { COMPUTE_STAGE } from "./flags.js";
import { emitWgsl, type Shader } from "./wgsl/emit.js";

const MOST_BIND_GROUPS = 64;

/** A kernel's pipeline, with the bind groups that it was lately launched with. */
export class Program implements Threading {
  readonly groupSize: number | undefined;
  readonly walksRows: boolean;
  readonly record: LaunchRecord;
  readonly bindings: Shader["bindings"];
  readonly pipeline: GPUComputePipeline;
  /** Set once the driver is known to have rejected it. */
  failure: KernelError | undefined;
  readonly #device: GPUDevice;
  readonly #recorder: Recorder;
  readonly #layout: GPUBindGroupLayout;
  readonly #bindGroups = new Map<string, GPUBindGroup>();

  constructor(device: GPUDevice, recorder: Recorder, kernel: KernelIR) {
    const shader = emitWgsl(kernel);
    checkLimits(kernel.name, shader, device.limits);
    this.groupSize = kernel.groupSize;
    this.walksRows = walksRows(kernel);
    this.record = new LaunchRecord(kernel);
    this.bindings = shader.bindings;
    this.#device = device;
    this.#recorder = recorder;

    const buffers: GPUBufferBindingLayout[] = [
      { type: "uniform", hasDynamicOffset: true },
      ...shader.bindings.map(
        ({ written }): GPUBufferBindingLayout => ({ type: written ? "storage" : "read-only-storage" }),
      ),
    ];
    this.#layout = device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer })),
    });
    const [pipeline, trouble] = trapErrors(device, ["validation", "internal", "out-of-memory"], () =>
      device.createComputePipeline({
        label: kernel.name,
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.#layout] }),
        compute: { module: device.createShaderModule({ code: shader.code }), entryPoint: "main" },
      }),
    );
    this.pipeline = pipeline;
    recorder.batch.watch(
      trouble.then((error) => {
        this.failure = error && new KernelError(kernel.name, `The WebGPU driver rejected it: ${error.message}`);
        return this.failure;
      }),
    );
  }

  /** `buffers` has one for each of `bindings`. The pool hands out the same ones again, so most launches find theirs. */
  bindGroup(buffers: readonly TrackedBuffer[]): GPUBindGroup {
    const key = buffers.map(({ id }) => id).join();
    const known = this.#bindGroups.get(key);
    if (known) return known;
    const resources = [
      { buffer: this.#recorder.ring, size: roundUp(this.record.byteLength, 16) },
      ...buffers.map(({ buffer }) => ({ buffer })),
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const [group, trouble] = trapErrors(this.#device, ["validation"], () =>
      this.#device.createBindGroup({ layout: this.#layout, entries }),
    );
    this.#recorder.batch.watch(trouble.then(refusal));
    if (this.#bindGroups.size === MOST_BIND_GROUPS) this.#bindGroups.clear();
    this.#bindGroups.set(key, group);
    return group;
  }
}

function checkLimits(name: string, { bindings, sharedBytes }: Shader, limits: GPUSupportedLimits): void {
  const { maxStorageBuffersPerShaderStage: mostArrays, maxComputeWorkgroupStorageSize: mostShared } = limits;
  if (bindings.length > mostArrays) {
    throw new KernelError(
      name,
      `It uses ${bindings.length} arrays, counting one for bounds checks if it has any, and this adapter binds at most ${mostArrays}.`,
    );
  }
  if (sharedBytes > mostShared) {
    const need = `Its shared arrays take ${describeBytes(sharedBytes)} at four bytes or more per element`;
    throw new KernelError(name, `${need}, and this adapter has ${describeBytes(mostShared)} per group.`);
  }
}
