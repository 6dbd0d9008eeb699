/**
 * Statements as WebAssembly for four iterations of a spread at once. WebAssembly has no masked memory access, so the
 * lanes stay together only while they agree; where they part ways, each runs that statement alone as scalar code.
 */
import type { Check, If, Load, Statement, Value, Variable } from "../../../compiler/ir.js";
import { splitOffset, surroundingsOf } from "../../../compiler/walk.js";
import { isFloat, itemSize } from "../../../dtype.js";
import { type Frame, SCRATCH } from "./frame.js";
import { computeLanes, loadConsecutive, loadUniform, storeConsecutive } from "./lane-ops.js";
import type { LanePlan } from "./lane-plan.js";
import { type Holder, LANES, LaneValues, partsOf } from "./lane-values.js";
import { LOADS, OP, SIMD, STORES, scalarOpcode, vectorOpcode } from "./opcodes.js";
import { emitScalar } from "./scalar.js";
import { check, combine, compute, store } from "./scalar-ops.js";

const ALL_LANES = 0b1111;

export class LaneEmitter {
  readonly #frame: Frame;
  readonly #plan: LanePlan;
  readonly #lanes: LaneValues;

  /** `counter` is the local that holds the first lane's index. */
  constructor(frame: Frame, plan: LanePlan, counter: number) {
    this.#frame = frame;
    this.#plan = plan;
    this.#lanes = new LaneValues(frame, plan.variance, plan.spread.index, counter);
  }

  /** Gives each lane its own accumulators around `writeLoop`, and folds them together afterwards. */
  withReductions(writeLoop: () => void): void {
    const frame = this.#frame;
    const { code } = frame;
    for (const [variable, { op }] of this.#plan.reductions) {
      this.#lanes.setLanes(variable, (lane) =>
        op === "add" && lane > 0 ? code.constant(variable.type, 0) : code.get(frame.local(variable)),
      );
    }
    writeLoop();
    for (const [variable, { op }] of this.#plan.reductions) {
      const total = frame.local(variable);
      for (const lane of LANES) {
        const pushLane = (): void => this.#lanes.pushLane(variable, lane);
        if (lane === 0) pushLane();
        else combine(code, op, variable.type, [() => code.get(total), pushLane]);
        code.set(total);
      }
    }
  }

  emit(body: readonly Statement[]): void {
    for (const statement of body) this.#statement(statement);
  }

  #statement(statement: Statement): void {
    const frame = this.#frame;
    const lanes = this.#lanes;
    const { code } = frame;
    if ("type" in statement && lanes.varianceOf(statement) === "uniform") {
      if (statement.op === "load" && isFloat(statement.memory.dtype)) loadUniform(frame, lanes, statement);
      else emitScalar(frame, [statement]);
      return;
    }
    switch (statement.op) {
      case "declare":
      case "assign":
        if (lanes.varianceOf(statement.variable) === "uniform") emitScalar(frame, [statement]);
        else this.#copy(statement.variable, statement.args[0]);
        break;
      case "read":
        this.#copy(statement, statement.variable);
        break;
      case "load":
        this.#load(statement);
        break;
      case "atomic":
        lanes.setLanes(statement, (lane) => compute(frame, statement, lanes.lane(lane)));
        break;
      case "store":
        if (lanes.varianceOf(statement.args[0]) === "consecutive") storeConsecutive(frame, lanes, statement);
        else for (const lane of LANES) store(frame, statement, lanes.lane(lane));
        break;
      case "check":
        this.#check(statement);
        break;
      case "if":
        this.#if(statement);
        break;
      case "block":
      case "loop":
        if (this.#plan.variance.diverges(statement)) this.#laneByLane(statement, code.int(ALL_LANES).keep("i32"));
        else code[statement.op](statement, () => this.emit(statement.body));
        break;
      case "exit":
      case "barrier":
      case "spread":
      case "declareArray":
        emitScalar(frame, [statement]);
        break;
      default:
        if (lanes.varianceOf(statement) === "varying") {
          computeLanes(frame, lanes, statement);
        } else {
          compute(frame, statement, lanes.lane(0));
          code.set(lanes.locals(statement)[0]);
        }
    }
  }

  #copy(target: Holder, source: Holder): void {
    const lanes = this.#lanes;
    if (lanes.varianceOf(target) === "varying") {
      lanes.setVectors(target, (part) => lanes.pushVector(source, part));
    } else {
      lanes.pushLane(source, 0);
      this.#frame.code.set(lanes.locals(target)[0]);
    }
  }

  #load(load: Load): void {
    const frame = this.#frame;
    const lanes = this.#lanes;
    const [index] = load.args;
    const together = (): void => loadConsecutive(frame, lanes, load);
    const gather = (): void => lanes.setLanes(load, (lane) => compute(frame, load, lanes.lane(lane)));
    if (lanes.varianceOf(index) === "consecutive") together();
    else if (this.#plan.fromData.has(index)) gather();
    else {
      // An index that is clamped at the border is still consecutive everywhere else.
      lanes.pushLane(index, 0);
      lanes.countUp();
      lanes.pushVector(index);
      frame.code.emit(vectorOpcode("eq", "int32")).emit(SIMD.allTrue).if(together, gather);
    }
  }

  #check(statement: Check): void {
    const frame = this.#frame;
    const lanes = this.#lanes;
    if (lanes.varianceOf(statement.args[0]) !== "varying") {
      for (const lane of lanes.varianceOf(statement.args[0]) === "uniform" ? [0] : [0, 3])
        check(frame, statement, lanes.lane(lane));
      return;
    }
    for (const value of statement.args) lanes.pushVector(value);
    frame.code
      .emit(vectorOpcode("lt", "uint32"))
      .emit(SIMD.allTrue)
      .emit(OP.i32Eqz)
      .if(() => {
        for (const lane of LANES) check(frame, statement, lanes.lane(lane));
      });
  }

  #if(branch: If): void {
    const { code, push } = this.#frame;
    const [whenTrue, whenFalse] = [() => this.emit(branch.whenTrue), () => this.emit(branch.whenFalse)];
    if (!this.#plan.variance.diverges(branch)) {
      push(branch.args[0]);
      code.if(whenTrue, whenFalse);
      return;
    }
    this.#lanes.pushVector(branch.args[0]);
    const mask = code.emit(SIMD.bitmask).keep("i32");
    const whenMixed = (): void => {
      if (branch.whenFalse.length > 0) code.int(ALL_LANES).set(mask);
      this.#laneByLane(branch, mask);
    };
    code
      .get(mask)
      .if(() => code.get(mask).int(ALL_LANES).emit(scalarOpcode("eq", "int32")).if(whenTrue, whenMixed), whenFalse);
  }

  /** Runs a statement as scalar code for each lane in `mask`. The lanes' values pass through scratch memory. */
  #laneByLane(statement: Statement, mask: number): void {
    const frame = this.#frame;
    const lanes = this.#lanes;
    const { code } = frame;
    const { values, variables, assigned } = surroundingsOf([statement]);
    // An address is made from the base of its index, which the statement need not use by itself.
    for (const value of [...values]) values.add(splitOffset(value, Infinity)[0]);
    const differing = [...values, ...variables].filter((holder) => lanes.varianceOf(holder) !== "uniform");
    const spills = new Map<Value | Variable, number>();
    for (const holder of differing.filter((candidate) => lanes.varianceOf(candidate) === "varying")) {
      const offset = frame.reserveScratch(16 * partsOf(holder.type).length, 16);
      spills.set(holder, offset);
      for (const part of partsOf(holder.type)) {
        code.get(SCRATCH);
        lanes.pushVector(holder, part);
        code.emit(holder.type === "bool" ? vectorOpcode("neg", "int32") : []).access(SIMD.store, offset + 16 * part);
      }
    }

    const done = {};
    code.loop(done, () => {
      const lane = code.get(mask).emit(OP.i32Ctz).keep("i32");
      const storedAs = ({ type }: Holder): Holder["type"] => (type === "bool" ? "int32" : type);
      const pushSlot = (holder: Holder): void => {
        code
          .get(lane)
          .int(Math.log2(itemSize(storedAs(holder))))
          .emit(scalarOpcode("shl", "int32"));
        code.get(SCRATCH).emit(scalarOpcode("add", "int32"));
      };
      for (const holder of differing) {
        const offset = spills.get(holder);
        if (offset === undefined) {
          code.get(lanes.locals(holder)[0]).get(lane).emit(scalarOpcode("add", "int32"));
        } else {
          pushSlot(holder);
          code.access(LOADS[storedAs(holder)], offset);
        }
        code.set(frame.local(holder));
      }
      emitScalar(frame, [statement]);
      for (const variable of assigned) {
        pushSlot(variable);
        code.get(frame.local(variable)).access(STORES[storedAs(variable)], spills.get(variable) as number);
      }
      code.get(mask).get(mask).int(1).emit(scalarOpcode("sub", "int32")).emit(scalarOpcode("and", "int32"));
      code.emit(OP.localTee, mask).emit(OP.i32Eqz).branchIf(done);
    });

    for (const variable of assigned) {
      lanes.setVectors(variable, (part) => {
        code.get(SCRATCH).access(SIMD.load, (spills.get(variable) as number) + 16 * part);
        if (variable.type === "bool") code.emit(vectorOpcode("neg", "int32"));
      });
    }
  }
}
