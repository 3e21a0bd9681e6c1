/** Reading a frame's draws, which come as columns. A draw is its position in them. */

import type { Schemas } from "../api/client";
import { decimal, bytes, duration, short } from "./format";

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

/** The labels of `marker` that lie inside its pass's own. */
export function innerMarkers(marker: string | undefined, passMarker: string | null | undefined): string[] {
  if (!marker || marker === passMarker) return [];
  const isInside = passMarker && marker.startsWith(`${passMarker}/`);
  return (isInside ? marker.slice(passMarker.length + 1) : marker).split("/");
}
