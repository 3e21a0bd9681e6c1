import { useQuery } from "@tanstack/react-query";
import { api, data } from "./client";
import { queries, refresh } from "./events";

/** Their files can be edited, and no event tells of that. */
export const useSettings = () =>
  useQuery({ queryKey: ["settings"], queryFn: () => data(api.GET("/api/settings")), staleTime: 0 });

/** An empty value removes a setting. Any view may depend on one, so all are refreshed. */
export async function saveSettings(changes: Record<string, string>) {
  queries.setQueryData(["settings"], await data(api.PATCH("/api/settings", { body: changes })));
  void refresh();
}
