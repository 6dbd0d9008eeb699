import type { ScalarType, Value, Variable } from "../../../compiler/ir.js";
import type { Variance, VarianceAnalysis } from "../../../compiler/passes/variance.js";
import { isWide } from "../../../compiler/scalar-types.js";
import type { Frame, Push } from "./frame.js";
import { EXTRACT_LANE, REPLACE_LANE, SIMD, SPLAT, scalarOpcode, VALUE_TYPES, vectorOpcode } from "./opcodes.js";

export type Holder = Value | Variable;

export const LANES = [0, 1, 2, 3] as const;

/** A 64-bit type needs two vectors for its four lanes. */
export function partsOf(type: ScalarType): number[] {
  return isWide(type) ? [0, 1] : [0];
}

/**
 * Where the four lanes' values are. A uniform one is in its scalar local, a consecutive one is known by its first
 * lane, and only the varying ones take up vectors. In a vector, a true lane has all its bits set.
 */
export class LaneValues {
  readonly #frame: Frame;
  readonly #variance: VarianceAnalysis;
  readonly #locals = new Map<Holder, number[]>();
  readonly #splats = new Map<Holder, number>();

  constructor(frame: Frame, variance: VarianceAnalysis, index: Value, counter: number) {
    this.#frame = frame;
    this.#variance = variance;
    this.#locals.set(index, [counter]);
  }

  varianceOf(holder: Holder): Variance {
    return "op" in holder ? this.#variance.of(holder) : this.#variance.ofVariable(holder);
  }

  /** The vectors of a varying holder, or the first lane of a consecutive one. */
  locals(holder: Holder): number[] {
    if (!this.#locals.has(holder)) {
      const type = this.varianceOf(holder) === "varying" ? "v128" : "i32";
      this.#locals.set(
        holder,
        partsOf(holder.type).map(() => this.#frame.code.newLocal(type)),
      );
    }
    return this.#locals.get(holder) as number[];
  }

  pushLane(holder: Holder, lane: number): void {
    const { code } = this.#frame;
    const variance = this.varianceOf(holder);
    if (variance === "uniform") {
      if ("op" in holder) this.#frame.push(holder);
      else code.get(this.#frame.local(holder));
    } else if (variance === "consecutive") {
      code.get(this.locals(holder)[0]).int(lane).emit(scalarOpcode("add", "int32"));
    } else {
      const perPart = isWide(holder.type) ? 2 : 4;
      code
        .get(this.locals(holder)[Math.floor(lane / perPart)])
        .emit(EXTRACT_LANE[VALUE_TYPES[holder.type]], lane % perPart);
      if (holder.type === "bool") code.int(1).emit(scalarOpcode("and", "int32"));
    }
  }

  lane(lane: number): Push {
    return (value) => this.pushLane(value, lane);
  }

  pushVector(holder: Holder, part = 0): void {
    const variance = this.varianceOf(holder);
    const local = variance === "varying" ? this.locals(holder)[part] : this.#splats.get(holder);
    if (local !== undefined) {
      this.#frame.code.get(local);
      return;
    }
    this.pushLane(holder, 0);
    if (variance === "uniform") this.splat(holder.type);
    else this.countUp();
  }

  /** Sets a uniform value from the vector of it on the stack, which is kept for its uses as one. */
  setFromSplat(value: Value): void {
    const { code } = this.#frame;
    const local = code.keep("v128");
    this.#splats.set(value, local);
    code.get(local).emit(EXTRACT_LANE[VALUE_TYPES[value.type]], 0).set(this.#frame.local(value));
  }

  /** Turns the scalar on the stack into a vector of it. */
  splat(type: ScalarType): void {
    const { code } = this.#frame;
    code.emit(SPLAT[VALUE_TYPES[type]]);
    if (type === "bool") code.emit(vectorOpcode("neg", "int32"));
  }

  /** Turns the integer on the stack into a vector of it and the next three. */
  countUp(): void {
    const steps = new Uint8Array(Int32Array.from(LANES).buffer);
    this.#frame.code
      .emit(SPLAT.i32)
      .emit([...SIMD.const, ...steps])
      .emit(vectorOpcode("add", "int32"));
  }

  /** Sets a varying holder from one vector per part. */
  setVectors(holder: Holder, pushPart: (part: number) => void): void {
    for (const [part, local] of this.locals(holder).entries()) {
      pushPart(part);
      this.#frame.code.set(local);
    }
  }

  /** Sets a varying holder from one scalar per lane. */
  setLanes(holder: Holder, pushLane: (lane: number) => void): void {
    const { code } = this.#frame;
    const type = VALUE_TYPES[holder.type];
    const perPart = isWide(holder.type) ? 2 : 4;
    this.setVectors(holder, (part) => {
      for (const place of LANES.slice(0, perPart)) {
        pushLane(part * perPart + place);
        if (place === 0) code.emit(SPLAT[type]);
        else code.emit(REPLACE_LANE[type], place);
      }
      if (holder.type === "bool") code.emit(vectorOpcode("neg", "int32"));
    });
  }
}
