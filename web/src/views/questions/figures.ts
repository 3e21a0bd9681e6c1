/** What the numbers in a model's result mean. */

import type { Schemas } from "../../api/client";
import { CostSum, type Draws, isEstimated, textAt } from "../../lib/draws";
import { count } from "../../lib/format";

export type Result = Schemas["ModelResult"];
export type Row = Result["rows"][number];
export type CategoryTimes = Map<string, CostSum>;

export function timeByCategory(draws: Draws): CategoryTimes {
  const sums = new Map(draws.category.values.map((name) => [name, new CostSum()]));
  draws.gpu_ns.forEach((ns, draw) =>
    sums.get(textAt(draws.category, draw) ?? "")?.add(ns, isEstimated(draws, draw)),
  );
  return sums;
}

export const isId = (key: string) => /(^|_)id$/.test(key);

const isOfMetric = (result: Result) => result.model_name === "metric_by_category";

export function unitOf(result: Result, key: string): string {
  if (isOfMetric(result)) return key === "value" ? String(result.summary.unit ?? "") : "";
  return /(^|_)ns(_sum|_low|_high)?$/.test(key) ? "ns" : "";
}

/** Whether a row's time is estimated, or lacks draws. */
export const isRoughTime = (row: Row, times: CategoryTimes) =>
  "method" in row ? row.method === "estimated" : !!times.get(String(row.category))?.isRough;

/** "3 of 200", where the metric is known for only some of a category's draws. */
export function someDraws(result: Result, row: Row, times: CategoryTimes): string | undefined {
  const [known, all] = [Number(row.dc_count), times.get(String(row.category))?.draws ?? 0];
  return isOfMetric(result) && known < all ? `${count(known)} of ${count(all)}` : undefined;
}
