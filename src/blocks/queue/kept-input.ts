import { takingTurns } from "../../overlap.js";
import type { Volume } from "../volume/volume.js";

/** The input of a worker's last run. It stays open, since opening a large one takes longer than reading a block. */
export class KeptInput {
  readonly #inTurn = takingTurns();
  readonly #uses = new Set<Promise<unknown>>();
  #volume: Volume | undefined;
  #run: string | undefined;

  /** Work for another run waits until the present one's has ended, so that only one input takes up memory. */
  async use<T>(run: string, open: () => Promise<Volume>, work: (input: Volume) => Promise<T>): Promise<T> {
    let use!: Promise<T>;
    await this.#inTurn(async () => {
      if (!this.#volume || this.#run !== run) {
        await this.close();
        this.#volume = await open();
        this.#run = run;
      }
      use = work(this.#volume);
      this.#uses.add(use);
    });
    try {
      return await use;
    } catch (error) {
      // A file may be mended, or mounted again, before the next try.
      this.#run = undefined;
      throw error;
    } finally {
      this.#uses.delete(use);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#uses);
    const volume = this.#volume;
    this.#volume = undefined;
    await volume?.close();
  }
}
