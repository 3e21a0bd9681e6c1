import { useQuery } from "@tanstack/react-query";
import { api, data, type Schemas } from "../../api/client";
import { duration, percent, short } from "../../lib/format";
import { withParams } from "../../lib/url";

export type Comparison = Schemas["Compared"];
export type Unit = Comparison["unit"];

const MOST_DRAWS = 200;

/** Both follow the list of snapshots, and go stale with it. */
export const useComparison = (base: string, next: string) =>
  useQuery({
    queryKey: ["snapshots", "diff", base, next],
    queryFn: () =>
      data(api.GET("/api/data/diff", { params: { query: { base, new: next, count: MOST_DRAWS } } })),
  });

export const useTrend = (project_id: string) =>
  useQuery({
    queryKey: ["snapshots", "trend", project_id],
    queryFn: () => data(api.GET("/api/data/trend", { params: { query: { project_id } } })),
  });

export const compareUrl = (base: number[], next: number[]) =>
  withParams("/compare", { base: base.join(","), new: next.join(",") });

export const cost = (value: number, unit: Unit) =>
  unit === "clocks" ? `${short(value)} clk` : duration(value);
export const signed = (value: number, unit: Unit) => (value > 0 ? "+" : "") + cost(value, unit);
export const signedPercent = (share: number) => (share >= 0.0005 ? "+" : "") + percent(share);

/** The 95% interval of a change. */
export const span = ({ delta_low: low, delta_high: high }: Schemas["CostChange"], unit: Unit) =>
  low == null || high == null ? undefined : `${signed(low, unit)} to ${signed(high, unit)}`;
