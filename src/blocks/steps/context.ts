import type { Device } from "../../array/device.js";
import type { Grid } from "../plan/grid.js";
import type { RunFolder } from "../run/folder.js";
import type { BlockRecord } from "../run/records.js";
import type { Volume } from "../volume/volume.js";

/** All that a process needs to do any block of any step of a run. */
export interface StepContext {
  readonly input: Volume;
  /** What the objects of an input of labels are measured in. */
  readonly intensity?: Volume;
  readonly grid: Grid;
  readonly folder: RunFolder;
  /** For each device. */
  readonly memory: number | undefined;
}

/** A step reads what a block needs, and gives this for the rest. So one block is read while another is computed. */
export type BlockWork = (scope: Device) => Promise<BlockRecord>;
