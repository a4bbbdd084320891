// Remembers what was worked out from an item of the history, since every step of a turn is given the same objects.

export function memoize<Item extends object, Result>(compute: (item: Item) => Result): (item: Item) => Result {
  const results = new WeakMap<Item, Result>();
  return (item) => {
    if (!results.has(item)) results.set(item, compute(item));
    return results.get(item) as Result;
  };
}
