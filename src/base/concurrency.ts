/** Works through the items in order, so many at a time. After a throw no more are begun, and it waits for the rest. */
export async function forEachConcurrently<Item>(
  items: readonly Item[],
  width: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const thrown: unknown[] = [];
  let next = 0;
  const lane = async (): Promise<void> => {
    while (thrown.length === 0 && next < items.length) {
      await work(items[next++] as Item).catch((error) => thrown.push(error));
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
  if (thrown.length > 0) throw thrown[0];
}
