import { useQuery } from "@tanstack/react-query";
import { withParams } from "../lib/url";
import { api, data, type Schemas } from "./client";

export type FileEntry = Schemas["FileEntry"];

/** Without `dir`, the reports. Other programs write here too, and no event tells of that. */
export const useFiles = (dir: string | undefined) =>
  useQuery({
    queryKey: ["files", dir],
    queryFn: () => data(api.GET("/api/files/results", { params: { query: { dir } } })),
    staleTime: 0,
  });

export const useFileText = ({ path, modified }: FileEntry) =>
  useQuery({
    queryKey: ["file", path, modified],
    queryFn: async () => (await data(api.GET("/api/files/read", { params: { query: { path } } }))).content,
  });

export const writeReport = (snapshot_id: number, language: "en" | "zh") =>
  data(api.POST("/api/jobs/generate_report", { params: { query: { snapshot_id, language } } }));

export const fileUrl = ({ path, modified }: FileEntry) => withParams("/api/files/raw", { path, v: modified });
export const downloadUrl = ({ path }: FileEntry) => withParams("/api/files/raw", { path, download: 1 });
export const captureFileUrl = (snapshot_id: number) => withParams("/api/files/download", { snapshot_id });
