/** Asynchronous work that runs side by side or in turn. None of it is left running after a failure. */

/** Runs `work` on up to `width` items at once, and gives the results in the order of the items. */
export async function* overlapped<Item, Result>(
  items: Iterable<Item>,
  width: number,
  work: (item: Item) => Promise<Result>,
): AsyncGenerator<Result> {
  const running: Promise<Result>[] = [];
  try {
    for (const item of items) {
      const result = work(item);
      // Its failure is reported when its turn comes.
      result.catch(() => {});
      if (running.push(result) >= width) yield await (running.shift() as Promise<Result>);
    }
    while (running.length > 0) yield await (running.shift() as Promise<Result>);
  } finally {
    // Nothing may still be at work when the caller tidies up after a failure.
    await Promise.allSettled(running);
  }
}

/** The same for work that gives nothing. */
export async function forEachOverlapped<Item>(
  items: Iterable<Item>,
  width: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  for await (const _ of overlapped(items, width, work));
}

/** Like `Promise.all`, but it fails only once all have ended. */
export async function allEnded<Result>(works: readonly Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(works);
  return await Promise.all(works);
}

/** Gives a function that runs what it is handed only after all that it was handed before. */
export function takingTurns(): (work: () => Promise<void>) => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => {});
    return result;
  };
}
