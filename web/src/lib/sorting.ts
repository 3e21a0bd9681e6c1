/** Sorting 100,000 draws within a click. A comparing function is what would make it slow. */

import type { TextColumn } from "./draws";

export type Values = readonly (number | null)[];

/** Every draw, in execution order. */
export const allDraws = (count: number): Uint32Array => new Uint32Array(count).map((_, draw) => draw);

/** A number is put after its length, so that "Tree 9" comes before "Tree 10". */
const sortKey = (text: string) =>
  text
    .toLowerCase()
    .normalize("NFD")
    .replace(/\d+/g, (digits) => `0${String.fromCharCode(digits.length)}${digits}`);

const ranked = new WeakMap<TextColumn, Values>();

/** A text column as numbers that sort as its texts do. */
export function ranks(column: TextColumn): Values {
  let known = ranked.get(column);
  if (!known) {
    // Names repeat, since they are only the ends of markers.
    const keyOf = new Map([...new Set(column.values)].map((text) => [text, sortKey(text)]));
    const rankOf = new Map<unknown, number>([...keyOf.values()].sort().map((key, at) => [key, at]));
    const own = column.values.map((text) => rankOf.get(keyOf.get(text)));
    known = column.indices.map((at) => (at == null ? null : (own[at] ?? null)));
    ranked.set(column, known);
  }
  return known;
}

/** A float's 64 bits are sorted as four digits of 16, from the least to the most significant. */
const DIGITS = 4;
const BASE = 0x10000;
const SIGN = 0x8000;

/** Draws without a value come last either way, and equal ones keep their order. */
export function sorted(draws: Uint32Array, values: Values, isDescending: boolean): Uint32Array {
  const digits = digitsOf(values, isDescending ? -1 : 1);
  let order = draws;
  for (let place = 0; place < DIGITS; place++) order = byDigit(order, digits, place);
  return order;
}

function digitsOf(values: Values, sign: number): Uint16Array {
  const keys = new Float64Array(values.length);
  const digits = new Uint16Array(keys.buffer);
  for (let draw = 0; draw < values.length; draw++) {
    const value = values[draw];
    // Adding 0 turns -0 into 0.
    const key = (keys[draw] = value == null ? Infinity : sign * value + 0);
    // The bits of a negative float count the wrong way, and its sign would put it last.
    const top = (draw + 1) * DIGITS - 1;
    if (key >= 0) digits[top] = (digits[top] ?? 0) | SIGN;
    else for (let at = draw * DIGITS; at <= top; at++) digits[at] = ~(digits[at] ?? 0);
  }
  return digits;
}

function byDigit(order: Uint32Array, digits: Uint16Array, place: number): Uint32Array {
  const next = new Uint32Array(BASE + 1);
  for (let at = 0; at < order.length; at++) {
    const above = (digits[(order[at] ?? 0) * DIGITS + place] ?? 0) + 1;
    next[above] = (next[above] ?? 0) + 1;
  }
  for (let digit = 1; digit < BASE; digit++) next[digit] = (next[digit] ?? 0) + (next[digit - 1] ?? 0);
  const result = new Uint32Array(order.length);
  for (let at = 0; at < order.length; at++) {
    const draw = order[at] ?? 0;
    const digit = digits[draw * DIGITS + place] ?? 0;
    const to = next[digit] ?? 0;
    result[to] = draw;
    next[digit] = to + 1;
  }
  return result;
}
