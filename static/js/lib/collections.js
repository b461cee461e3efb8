/**
 * Maps each result of `getKey` to its `items`, in order. Safari 16.4 has no `Map.groupBy`.
 * @template Item, Key
 * @param {Iterable<Item>} items @param {(item: Item) => Key} getKey
 */
export function groupByKey(items, getKey) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = getKey(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
