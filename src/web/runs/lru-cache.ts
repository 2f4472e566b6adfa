import { LRUCache } from "lru-cache";

export interface Memo<Value> {
  get(key: string, make: () => Value): Value;
}

/** Keeps the `max` values that were used last, and makes the others on demand. */
export function lruMemo<Value>(max: number): Memo<Value> {
  const cache = new LRUCache<string, { value: Value }, () => Value>({
    max,
    memoMethod: (_key, _stale, { context: make }) => ({ value: make() }),
  });
  return { get: (key, make) => cache.memo(key, { context: make }).value };
}
