/** Reading a frame's draws, which come as columns. A draw is its position in them. */

import type { Schemas } from "../api/client";
import { bytes, count, decimal, duration, joined, percent, plural, short, words } from "./format";

export type Draws = Schemas["DrawColumns"];
export type Metric = Schemas["MetricColumn"];
export type TextColumn = Schemas["TextColumn"];

export function textAt({ values, indices }: TextColumn, draw: number): string | undefined {
  const index = indices[draw];
  return index == null ? undefined : values[index];
}

export const isEstimated = (draws: Draws, draw: number) => textAt(draws.method, draw) === "estimated";

/** What a capture's draws are ranked by: time, or clocks where it has no times. */
export interface Costs {
  inClocks: boolean;
  /** Of the frame. */
  total: number | null;
  name: string;
  text: (value: number) => string;
  of: <T>(row: { gpu_ns: T; clocks: T }) => T;
}

const clocks = (value: number) => `${short(value)} clk`;

export function costsOf(snapshot: Schemas["SnapshotSummary"]): Costs {
  const inClocks = snapshot.cost_unit === "clocks";
  return {
    inClocks,
    total: snapshot.frame_cost,
    name: inClocks ? "Clocks" : "GPU time",
    text: inClocks ? clocks : duration,
    of: (row) => (inClocks ? row.clocks : row.gpu_ns),
  };
}

/** Draws' costs added up, with how much of that was not measured. */
export class CostSum {
  draws = 0;
  value: number | null = null;
  private estimated = 0;
  private missing = 0;
  private negative = 0;

  add(cost: number | null | undefined, isEstimate: boolean): void {
    this.draws += 1;
    if (cost == null) this.missing += 1;
    else this.value = (this.value ?? 0) + cost;
    if (cost != null && cost < 0) this.negative += 1;
    if (isEstimate) this.estimated += Math.abs(cost ?? 0);
  }

  /** Over a tenth of it is estimated, or a draw is left out of it. */
  get isRough(): boolean {
    return this.missing > 0 || this.estimated > Math.abs(this.value ?? 0) / 10;
  }

  get caveat(): string {
    if (this.value == null) return "None of its draws was measured.";
    return joined(
      `The sum of ${plural(this.draws - this.missing, "draw")}`,
      this.estimated > 0 && this.value > 0 && `${percent(this.estimated / this.value)} of it is estimated`,
      this.missing > 0 && `${count(this.missing)} more not measured`,
      this.negative > 0 && `${count(this.negative)} below zero, usually for hiding later draws`,
    );
  }
}

export function metricText({ unit }: Pick<Metric, "unit">, value: number): string {
  if (unit === "ns") return duration(value);
  if (unit === "bytes") return bytes(Math.round(value));
  return unit === "%" || unit === "µs" ? `${decimal(value)} ${unit}` : decimal(value);
}

const medians = new WeakMap<Metric, number>();

/** Over the draws that have a value. */
export function median(metric: Metric): number {
  let known = medians.get(metric);
  if (known === undefined) {
    const sorted = Float64Array.from(metric.values.filter((value) => value != null)).sort();
    const middle = (sorted.length - 1) / 2;
    known = ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
    medians.set(metric, known);
  }
  return known;
}

/** A marker is its labels joined by slashes. One between digits is a fraction: "Bloom 1/8". */
export const labelsOf = (marker: string) =>
  marker.includes("/") ? marker.split(/(?<!\d)\/|\/(?!\d)/) : [marker];

/** A name may be a whole marker, or else the call. Only its end tells one draw from the next. */
export function drawName(name: string): string {
  const slash = name.lastIndexOf("/");
  if (slash < 0) return name.replace(/^vkCmd(\w+?)(EXT|KHR)?$/, "$1");
  const end = name.slice(slash + 1);
  // Splitting every name would take a tenth of a second in a large frame.
  return (/^\d/.test(end) ? labelsOf(name).at(-1) : end) || name;
}

/** Without a marker the name is only the call's, which most draws share, so the label and id stand in. */
export function titleOf(draws: Draws, draw: number): string {
  const name = textAt(draws.name, draw) ?? "";
  if (draws.marker.indices[draw] != null) return name;
  return `${textAt(draws.subcategory, draw) || name} ${draws.api_id[draw]}`;
}

/** For each draw, the labels that group it within its pass, and the path of those around them. */
export function markerFinder({ marker: { values, indices } }: Draws) {
  const uses = new Uint32Array(values.length);
  for (const at of indices) if (at != null) uses[at] = (uses[at] ?? 0) + 1;
  return (draw: number, passMarker: string | null | undefined) => {
    const at = indices[draw] ?? -1;
    const marker = values[at];
    if (!marker || marker === passMarker) return { outer: "", labels: [] };
    const outer = passMarker && marker.startsWith(`${passMarker}/`) ? `${passMarker}/` : "";
    const labels = labelsOf(marker.slice(outer.length));
    // A label around a single draw is that draw's name, and no group.
    return { outer, labels: uses[at] === 1 ? labels.slice(0, -1) : labels };
  };
}

/** Passes without a label are named after their kind, which does not tell them apart. */
export const passName = ({ name, marker, pass_id }: Schemas["PassRow"]) =>
  marker ? name : `${words(name)} ${pass_id}`;
