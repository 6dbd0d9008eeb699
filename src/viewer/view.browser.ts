/** The twin of view.ts for browsers. */
import { VoxkilnError } from "../errors.js";

export async function view(): Promise<never> {
  throw new VoxkilnError("view", "a browser cannot write to a path. This function needs Node.js.");
}
