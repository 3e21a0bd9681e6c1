/** What one snapshot holds. Every key starts with "snapshot" and its id, which events refresh. */

import { keepPreviousData, queryOptions, useQuery } from "@tanstack/react-query";
import { drawName, passName } from "../lib/draws";
import { api, body, data, type Schemas } from "./client";

export type Draw = Schemas["DrawView"];

const of = (snapshot_id: number) => ({ params: { query: { snapshot_id } } });
const ofDraw = (snapshot_id: number, api_id: number) => ({
  params: { query: { snapshot_id }, path: { api_id } },
});

/** For columns: comparing 100,000 rows with the ones before would cost more than it saves. */
const large = { structuralSharing: false };

export const drawsQuery = (id: number) =>
  queryOptions({
    queryKey: ["snapshot", id, "draws"],
    queryFn: async () => {
      const query = { snapshot_id: id, intervals: false };
      const draws = await data(api.GET("/api/data/draw_columns", { params: { query } }));
      draws.name.values = draws.name.values.map(drawName);
      return draws;
    },
    ...large,
  });

export const useDraws = (id: number) => useQuery(drawsQuery(id));

export const useMetrics = (id: number, enabled = true) =>
  useQuery({
    queryKey: ["snapshot", id, "metrics"],
    queryFn: () => data(api.GET("/api/data/metric_columns", of(id))),
    enabled,
    ...large,
  });

export const passesQuery = (id: number) =>
  queryOptions({
    queryKey: ["snapshot", id, "passes"],
    queryFn: async () =>
      (await data(api.GET("/api/data/passes", of(id)))).map((pass) => ({ ...pass, name: passName(pass) })),
  });

export const usePasses = (id: number) => useQuery(passesQuery(id));

export const usePass = (snapshot_id: number, pass_id: number) =>
  useQuery({
    queryKey: ["snapshot", snapshot_id, "pass", pass_id],
    queryFn: () =>
      data(api.GET("/api/data/passes/{pass_id}", { params: { query: { snapshot_id }, path: { pass_id } } })),
  });

export const useFindings = (id: number) =>
  useQuery({
    queryKey: ["snapshot", id, "findings"],
    queryFn: () => data(api.GET("/api/data/findings", of(id))),
  });

/** The costliest first. */
export const useGroups = (snapshot_id: number, by: "category" | "pass" | "shader", limit: number) =>
  useQuery({
    queryKey: ["snapshot", snapshot_id, "groups", by, limit],
    queryFn: () => data(api.GET("/api/data/groups", { params: { query: { snapshot_id, by, limit } } })),
  });

/** For each shader, the pipelines that use it. */
export const useShaderPipelines = (id: number, enabled: boolean) =>
  useQuery({
    queryKey: ["snapshot", id, "shader pipelines"],
    queryFn: async () => {
      const sql = `SELECT module_id, json_group_array(pipeline_id) AS ids FROM shader_stages WHERE snapshot_id = ${id} GROUP BY 1`;
      const rows = await data(api.POST("/api/data/query", { body: { sql } }));
      return new Map(rows.map((row) => [row.module_id, JSON.parse(String(row.ids)) as number[]]));
    },
    enabled,
  });

/** The experiments that were planned, by why they did not run. Those that ran have no reason. */
export const useExperimentCounts = (id: number) =>
  useQuery({
    queryKey: ["snapshot", id, "experiment counts"],
    queryFn: async () => {
      const sql = `SELECT iif(saving_ns IS NULL, reason, NULL) AS reason, count(*) AS count FROM experiments WHERE snapshot_id = ${id} GROUP BY 1 ORDER BY 2 DESC`;
      const rows = await data(api.POST("/api/data/query", { body: { sql } }));
      return rows as { reason: string | null; count: number }[];
    },
  });

/** The draw before stays on screen until this one has come, so stepping does not flicker. */
export const useDraw = (id: number, apiId: number) =>
  useQuery({
    queryKey: ["snapshot", id, "draw", apiId],
    queryFn: ({ signal }) => data(api.GET("/api/data/draws/{api_id}", { ...ofDraw(id, apiId), signal })),
    placeholderData: keepPreviousData,
  });

export const useCode = (
  snapshot_id: number,
  api_id: number,
  form: Schemas["CodeForm"],
  stage: Schemas["Stage"],
  enabled: boolean,
) =>
  useQuery({
    queryKey: ["snapshot", snapshot_id, "code", api_id, form, stage],
    queryFn: () =>
      data(
        api.GET("/api/data/draws/{api_id}/code", {
          params: { query: { snapshot_id, form, stage }, path: { api_id } },
        }),
      ),
    enabled,
  });

export const useMeshObj = (id: number, apiId: number, enabled: boolean) =>
  useQuery({
    queryKey: ["snapshot", id, "mesh", apiId],
    queryFn: () => body(api.GET("/api/data/draws/{api_id}/mesh", { ...ofDraw(id, apiId), parseAs: "text" })),
    enabled,
  });

export const useCategories = () =>
  useQuery({ queryKey: ["categories"], queryFn: () => data(api.GET("/api/data/categories")) });

export const correctLabel = (id: number, apiId: number, label: Schemas["NewLabel"]) =>
  data(api.PUT("/api/data/draws/{api_id}/label", { ...ofDraw(id, apiId), body: label }));

export const resetLabel = (id: number, apiId: number) =>
  data(api.DELETE("/api/data/draws/{api_id}/label", ofDraw(id, apiId)));
