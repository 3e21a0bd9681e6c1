/** Sorting 100,000 draws within a click. A comparing function is what would make it slow. */

import type { TextColumn } from "./draws";

export type Values = readonly (number | null)[];

/** A number is put after its length, so that "Tree 9" comes before "Tree 10". */
const sortKey = (text: string) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/\d+/g, (digits) => `0${String.fromCharCode(digits.length)}${digits}`);

/** The first place in `inOrder` whose value is not below `value`. */
function placeOf<T>(inOrder: ArrayLike<T>, value: T): number {
  let [low, high] = [0, inOrder.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((inOrder[middle] as T) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const ranked = new WeakMap<TextColumn, Values>();

/** A text column as numbers that sort as its texts do. */
export function ranks(column: TextColumn): Values {
  let known = ranked.get(column);
  if (!known) {
    const distinct = [...new Set(column.values)];
    const keys = distinct.map(sortKey);
    const inOrder = keys.toSorted();
    const rankOf = new Map(keys.map((key, at) => [distinct[at], placeOf(inOrder, key)]));
    const own = column.values.map((text) => rankOf.get(text) ?? null);
    known = column.indices.map((at) => (at == null ? null : (own[at] ?? null)));
    ranked.set(column, known);
  }
  return known;
}

/** Draws without a value come last either way, and equal ones stay in execution order. */
export function sorted(draws: number[], values: Values, isDescending: boolean): number[] {
  const keys = new Float64Array(draws.length);
  draws.forEach((draw, at) => {
    const value = values[draw];
    keys[at] = value == null ? Infinity : isDescending ? -value : value;
  });
  const inOrder = keys.toSorted();
  const equalsBefore = new Uint32Array(draws.length);
  const order = draws.slice();
  draws.forEach((draw, at) => {
    const place = placeOf(inOrder, keys[at] ?? 0);
    const before = equalsBefore[place] ?? 0;
    order[place + before] = draw;
    equalsBefore[place] = before + 1;
  });
  return order;
}
