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
