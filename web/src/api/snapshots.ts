import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, body, data, type Schemas } from "./client";
import { finished } from "./jobs";

/** One in the project, which therefore has an id. The UI calls it a capture. */
export type Snapshot = Schemas["SnapshotEntry"] & { id: number };

export const isRecorded = (snapshot: Snapshot) => snapshot.source === "recorded";

type Added = { snapshotIds: number[] };

export const snapshotsQuery = queryOptions({
  queryKey: ["snapshots"],
  queryFn: async (): Promise<Snapshot[]> => {
    const all = await data(api.GET("/api/data/snapshots"));
    return all.flatMap((it) => (it.snapshot_id == null ? [] : { ...it, id: it.snapshot_id }));
  },
});

export const useSnapshots = () => useQuery(snapshotsQuery);

const one = (snapshot_id: number) => ({ params: { path: { snapshot_id } } });

export const changeSnapshot = (id: number, change: Schemas["SnapshotChange"]) =>
  data(api.PATCH("/api/data/snapshots/{snapshot_id}", { ...one(id), body: change }));

export const deleteSnapshot = (id: number) => body(api.DELETE("/api/data/snapshots/{snapshot_id}", one(id)));

export function importFile(file: File, filing: { project_id?: string; version_id?: string }) {
  const upload = api.POST("/api/files/upload", {
    params: { query: { name: file.name.replace(/[/\\:*?"<>|]/g, "_"), ...filing } },
    headers: { "Content-Type": "application/octet-stream" },
    // The browser streams the file itself; the generated type knows bytes only as a string.
    body: "",
    bodySerializer: () => file,
  });
  return finished<Added>(data(upload));
}

export async function recordDemo(seconds: number | undefined) {
  const started = api.POST("/api/jobs/demo", { params: { query: { measure_for: seconds } } });
  return (await finished<Added>(data(started))).snapshotIds;
}
