/** Numbers and names as people read them. */

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });
const upToFourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

const withMinus = (text: string) => text.replace("-", "−");

export const count = (value: number) => withMinus(whole.format(value));
export const short = (value: number) => withMinus(compact.format(value));
export const decimal = (value: number) =>
  Math.abs(value) >= 1000 ? count(value) : withMinus(upToFourDigits.format(value));

export const plural = (amount: number, one: string, many = `${one}s`) =>
  `${count(amount)} ${amount === 1 ? one : many}`;

function durationUnit(ns: number): [scale: number, unit: string] {
  const size = Math.abs(ns);
  if (size > 0 && size < 10) return [1, "ns"];
  return size >= 999.5e6 ? [1e9, "s"] : size >= 999.5e3 ? [1e6, "ms"] : [1e3, "µs"];
}

/** The figure and its unit, which is chosen for `like` so that an interval keeps one unit. */
export function durationParts(ns: number, like = ns): [string, string] {
  const [scale, unit] = durationUnit(like);
  const value = ns / scale;
  return [withMinus(Math.abs(value) < 1 ? value.toFixed(2) : threeDigits.format(value)), unit];
}

export const duration = (ns: number) => durationParts(ns).join(" ");

/** For a list of costs, where "8.42 ns" would look larger than the "0.02 µs" beside it. */
export function costParts(ns: number): [string, string] {
  if (ns > 0 && ns < 5) return ["<0.01", "µs"];
  return durationParts(Math.abs(ns) < 5 ? 0 : ns, Math.max(10, Math.abs(ns)));
}

/** With as many more decimals as it takes to tell the ends apart. */
export function interval(low: number, high: number): string {
  const like = Math.max(Math.abs(low), Math.abs(high));
  const [scale, unit] = durationUnit(like);
  let [from, to] = [durationParts(low, like)[0], durationParts(high, like)[0]];
  for (let places = (to.split(".")[1]?.length ?? 0) + 1; from === to && low < high && places <= 4; places++)
    [from, to] = [withMinus((low / scale).toFixed(places)), withMinus((high / scale).toFixed(places))];
  return `${from} to ${to} ${unit}`;
}

/** A sentence in which no line ends between a figure and its unit. */
export const unbroken = (text: string) => text.replace(/(?<=\d) (?=([µm]?s|[KMG]iB)\b)/g, "\u00a0");

export function percent(share: number): string {
  if (share && Math.abs(share) < 0.0005) return share > 0 ? "<0.1%" : "0.0%";
  return withMinus(`${(share * 100).toFixed(1)}%`);
}

export function bytes(size: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, size)) / 10));
  return power === 0 ? `${size} B` : `${threeDigits.format(size / 1024 ** power)} ${"KMG"[power - 1]}iB`;
}

export function date(text: string | number): string {
  const time = new Date(text);
  return Number.isNaN(time.getTime())
    ? String(text)
    : time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** "flat_shader" as "Flat shader". A sentence only gets its capital. */
export const words = (key: string) =>
  key.charAt(0).toUpperCase() + (key.includes(" ") ? key : key.replaceAll("_", " ")).slice(1);

export const size = (width?: number | null, height?: number | null) =>
  width && height ? `${width} × ${height}` : undefined;

export const marked = (isRough: boolean, figure: string) => (isRough ? `≈ ${figure}` : figure);

export const joined = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");
