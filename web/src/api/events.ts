/** Keeps what is on screen current. Nothing else makes a query stale. */

import { QueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Schemas } from "./client";
import type { Job } from "./jobs";

export const queries = new QueryClient({
  // The server is usually on this machine, so the browser's being offline means nothing.
  defaultOptions: {
    queries: { staleTime: Infinity, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** A first answer that is on its way may be older than the change, and invalidating alone keeps it. */
export async function refresh(...queryKey: unknown[]) {
  await queries.cancelQueries({ queryKey });
  await queries.invalidateQueries({ queryKey });
}

/** Cheap to ask for again, in case they changed while the first connection was being made. */
const LISTS = ["snapshots", "projects", "jobs", "device"];

type Event = Schemas["Event"];
type Handlers = { [Name in Event["event"]]: (event: Extract<Event, { event: Name }>) => unknown };

function contentsChanged({ snapshot_id }: { snapshot_id: number }) {
  for (const key of [["snapshots"], ["projects"], ["files"], ["answer"], ["snapshot", snapshot_id]])
    void refresh(...key);
}

const HANDLERS: Omit<Handlers, "connected"> = {
  ingest_done: contentsChanged,
  labels_changed: contentsChanged,
  label_changed: contentsChanged,
  pipeline_done: contentsChanged,
  shader_updated: ({ snapshot_id }) => refresh("snapshot", snapshot_id, "assistant"),
  report_done: () => refresh("files"),
  snapshot_changed: () => [refresh("snapshots"), refresh("projects")],
  snapshot_deleted: ({ snapshot_id }) => {
    void queries.invalidateQueries({ queryKey: ["snapshot", snapshot_id], refetchType: "none" });
    return [refresh("snapshots"), refresh("projects")];
  },
  projects_changed: () => [refresh("snapshots"), refresh("projects")],
  questions_changed: () => refresh("questions"),
  device_changed: () => refresh("device"),
  job_changed: ({ job }) => {
    const jobs = queries.getQueryData<Job[]>(["jobs"]);
    // A list that is on its way may be older than this event.
    if (queries.isFetching({ queryKey: ["jobs"] }) || !jobs?.some((it) => it.id === job.id))
      return refresh("jobs");
    return queries.setQueryData(
      ["jobs"],
      jobs.map((it) => (it.id === job.id ? job : it)),
    );
  },
};

/** Follows the server's events, and tells whether it can be reached. */
export function useEvents(): boolean {
  const [isOnline, setOnline] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    let mayHaveMissed = false;

    function open() {
      source = new EventSource("/api/events");
      source.onerror = () => {
        mayHaveMissed = true;
        setOnline(false);
      };
      source.addEventListener("connected", () => {
        setOnline(true);
        if (mayHaveMissed) void refresh();
        else for (const list of LISTS) void refresh(list);
      });
      for (const [name, handle] of Object.entries(HANDLERS)) {
        source.addEventListener(name, (message: MessageEvent<string>) =>
          handle(JSON.parse(message.data) as never),
        );
      }
    }

    // A browser allows six connections to a server, so hidden tabs give theirs up.
    function follow() {
      source?.close();
      if (document.hidden) mayHaveMissed = true;
      else open();
    }

    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      source?.close();
    };
  }, []);
  return isOnline;
}
