import { Builder } from "../builder.js";
import type { Block, Statement, Value, WideAccess } from "../ir.js";

/** Copies IR through a builder, which simplifies it anew. A pass overrides the statements that it changes. */
export class Rewriter {
  protected readonly ir = new Builder();
  protected readonly values = new Map<Value, Value>();
  protected readonly blocks = new Map<Block, Block>();

  /** The latest copy of each quad, and the position that it has got to. */
  readonly #quads = new Map<object, WideAccess>();

  rewrite(body: readonly Statement[]): Statement[] {
    return this.ir.capture(() => this.body(body));
  }

  protected body(body: readonly Statement[]): void {
    for (const statement of body) this.statement(statement);
  }

  protected value(value: Value): Value {
    return value.op === "constant" ? this.ir.constant(value.type, value.value) : (this.values.get(value) ?? value);
  }

  /** A body may be copied several times, and each copy of a wide access is one of its own. */
  #copyWide(wide: WideAccess | undefined): WideAccess | undefined {
    if (!wide) return undefined;
    const latest = this.#quads.get(wide.quad);
    const copy = { quad: latest && latest.position < wide.position ? latest.quad : {}, position: wide.position };
    this.#quads.set(wide.quad, copy);
    return copy;
  }

  protected statement(statement: Statement): void {
    const { ir } = this;
    const args = statement.args.map((value) => this.value(value));
    switch (statement.op) {
      case "declare":
        ir.declare(args[0], statement.variable);
        break;
      case "assign":
        ir.assign(statement.variable, args[0]);
        break;
      case "read":
        this.values.set(statement, ir.read(statement.variable));
        break;
      case "load":
        this.values.set(statement, ir.append({ ...statement, args, wide: this.#copyWide(statement.wide) }));
        break;
      case "store":
        ir.append({ ...statement, args, wide: this.#copyWide(statement.wide) });
        break;
      case "atomic":
        this.values.set(statement, ir.append({ ...statement, args }));
        break;
      case "check":
      case "barrier":
      case "declareArray":
        ir.append({ ...statement, args });
        break;
      case "if":
        ir.if(
          args[0],
          () => this.body(statement.whenTrue),
          () => this.body(statement.whenFalse),
        );
        break;
      case "block":
      case "loop":
        ir.block(statement.op, (copy) => {
          this.blocks.set(statement, copy);
          this.body(statement.body);
        });
        break;
      case "exit":
        ir.exit(this.blocks.get(statement.target) as Block);
        break;
      case "spread":
        ir.spread(args[0], args[1], args[2], (index) => {
          this.values.set(statement.index, index);
          this.body(statement.body);
        });
        break;
      default:
        this.values.set(statement, ir.pure(statement.op, statement.type, args));
    }
  }
}
