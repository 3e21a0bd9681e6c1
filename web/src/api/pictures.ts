import { withParams } from "../lib/url";
import type { paths } from "./schema";
import type { Snapshot } from "./snapshots";

type Kind = { [Path in keyof paths]: Path extends `/api/images/${infer Name}` ? Name : never }[keyof paths];
type Query<Name extends Kind> = Omit<
  paths[`/api/images/${Name}`]["get"]["parameters"]["query"],
  "snapshot_id"
>;

export function pictureUrl<Name extends Kind>(kind: Name, snapshot: Snapshot, query: Query<Name>): string {
  // A page does not ask again for an address that it has shown, so `v` changes with the picture.
  const v = `${snapshot.content_hash.slice(0, 8)}.${snapshot.revision}`;
  return withParams(`/api/images/${kind}`, { snapshot_id: snapshot.id, ...(query as object), v });
}

export const thumbnailUrl = (snapshot: Snapshot) =>
  snapshot.screenshot ? pictureUrl("thumbnail", snapshot, { rotate: snapshot.rotation }) : undefined;
