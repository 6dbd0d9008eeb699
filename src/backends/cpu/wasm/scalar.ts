/** Statements as WebAssembly for one thread at a time. */
import type { Spread, Statement } from "../../../compiler/ir.js";
import type { Frame } from "./frame.js";
import { planLanes } from "./lane-plan.js";
import { LaneEmitter } from "./lanes.js";
import { scalarOpcode } from "./opcodes.js";
import { check, compute, store } from "./scalar-ops.js";

export function emitScalar(frame: Frame, body: readonly Statement[]): void {
  const { code, push } = frame;
  for (const statement of body) {
    switch (statement.op) {
      case "declare":
      case "assign":
        push(statement.args[0]);
        code.set(frame.local(statement.variable));
        break;
      case "read":
        code.get(frame.local(statement.variable)).set(frame.local(statement));
        break;
      case "store":
        store(frame, statement, push);
        break;
      case "check":
        check(frame, statement, push);
        break;
      case "if":
        push(statement.args[0]);
        code.if(
          () => emitScalar(frame, statement.whenTrue),
          () => emitScalar(frame, statement.whenFalse),
        );
        break;
      case "block":
      case "loop":
        code[statement.op](statement, () => emitScalar(frame, statement.body));
        break;
      case "exit":
        code.branch(statement.target);
        break;
      case "spread":
        emitSpread(frame, statement);
        break;
      case "barrier":
      case "declareArray":
        break;
      default:
        compute(frame, statement, push);
        code.set(frame.local(statement));
    }
  }
}

/** Four iterations at a time where that is possible and pays, and the rest one by one. */
function emitSpread(frame: Frame, spread: Spread): void {
  const { code, push } = frame;
  const [begin, end, step] = spread.args;
  const counter = code.newLocal("i32");
  /** Repeats while `width` more indices are left. */
  const repeat = (width: number, pushStep: () => void, write: () => void): void => {
    const done = {};
    code.loop(done, () => {
      push(end);
      code.int(width).emit(scalarOpcode("sub", "int32")).get(counter).emit(scalarOpcode("lt", "int32")).branchIf(done);
      write();
      pushStep();
      code.get(counter).emit(scalarOpcode("add", "int32")).set(counter);
    });
  };

  push(begin);
  code.set(counter);
  const plan = planLanes(spread);
  if (plan) {
    const lanes = new LaneEmitter(frame, plan, counter);
    lanes.withReductions(() =>
      repeat(
        4,
        () => code.int(4),
        () => lanes.emit(spread.body),
      ),
    );
    if (begin.op === "constant" && end.op === "constant" && (Number(end.value) - Number(begin.value)) % 4 === 0) return;
  }
  repeat(
    1,
    () => push(step),
    () => {
      code.get(counter).set(frame.local(spread.index));
      emitScalar(frame, spread.body);
    },
  );
}
