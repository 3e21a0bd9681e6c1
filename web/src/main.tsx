/** Asks for the first view's data before loading the code that shows it, so the two overlap. */

import "./styles/index.css";

import { queries } from "./api/events";
import { drawsQuery, passesQuery } from "./api/frame";
import { snapshotsQuery } from "./api/snapshots";

const capture = /^\/captures\/(\d+)(\/explorer)?$/.exec(location.pathname)?.[1];
const shown = import("./shell/start");

// A failure is shown by the view, which asks again.
void queries.prefetchQuery(snapshotsQuery).then(() => {
  const id = queries.getQueryData(snapshotsQuery.queryKey)?.find((it) => String(it.id) === capture)?.id;
  if (id == null) return;
  void queries.prefetchQuery(drawsQuery(id));
  void queries.prefetchQuery(passesQuery(id));
});

void shown.then(({ start }) => start());
