import pLimit from "p-limit";

/** Works through the items in order, so many at a time. After a throw no more are begun, and it waits for the rest. */
export async function forEachConcurrently<Item>(
  items: readonly Item[],
  concurrency: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const thrown: unknown[] = [];
  await pLimit(concurrency).map(items, (item) => thrown.length || work(item).catch((error) => thrown.push(error)));
  if (thrown.length > 0) throw thrown[0];
}
