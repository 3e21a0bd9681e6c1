import { useQuery, useQueryClient } from "@tanstack/react-query";
import { api, data, type Schemas } from "./client";
import type { Snapshot } from "./snapshots";

export type Live = Schemas["LiveTelemetry"];

export const LIVE_SPAN_MS = 60_000;
/** About one for each pixel of a chart. */
const MAX_POINTS = 800;

export const useTelemetry = ({ id: snapshot_id, content_hash }: Snapshot) =>
  useQuery({
    queryKey: ["telemetry", snapshot_id, content_hash],
    queryFn: async () => {
      const query = { snapshot_id, max_points: MAX_POINTS };
      const [summary, samples] = await Promise.all([
        data(api.GET("/api/data/telemetry", { params: { query: { snapshot_id } } })),
        data(api.GET("/api/data/telemetry/samples", { params: { query } })),
      ]);
      return { ...summary, samples };
    },
  });

/** The last minute. Each request fetches only what is new. */
export function useLiveTelemetry(
  machine: { android: boolean; device?: string },
  details: boolean,
  isPaused: boolean,
) {
  const queries = useQueryClient();
  const queryKey = ["live telemetry", machine, details];
  return useQuery({
    queryKey,
    queryFn: async () => {
      const known = queries.getQueryData<Live>(queryKey);
      const query = { ...machine, details, after_ms: known?.times_ms.at(-1) };
      return appended(known, await data(api.GET("/api/data/telemetry/live", { params: { query } })));
    },
    refetchInterval: ({ state }) => !isPaused && !state.error && 500,
    gcTime: 0,
    structuralSharing: false,
  });
}

function appended(known: Live | undefined, fresh: Live): Live {
  const times = [...(known?.times_ms ?? []), ...fresh.times_ms];
  const first = Math.max(
    0,
    times.findIndex((ms) => ms >= (times.at(-1) ?? 0) - LIVE_SPAN_MS),
  );
  const earlier = new Map(known?.series.map(({ key, values }) => [key, values]));
  const series = fresh.series.map((it) => {
    const before = earlier.get(it.key) ?? known?.times_ms.map(() => null) ?? [];
    return { ...it, values: [...before, ...it.values].slice(first) };
  });
  return { ...fresh, times_ms: times.slice(first), series };
}
