/** Asks for the first view's data before loading the code that shows it, so the two overlap. */

import "./styles/index.css";

import { queries } from "./api/events";
import { drawsQuery, passesQuery } from "./api/frame";
import { snapshotsQuery } from "./api/snapshots";

// A failure is left to the view, which asks again.
const explored = /^\/captures\/(\d+)\/explorer$/.exec(location.pathname)?.[1];
if (explored) {
  void queries.prefetchQuery(drawsQuery(Number(explored)));
  void queries.prefetchQuery(passesQuery(Number(explored)));
}
void queries.prefetchQuery(snapshotsQuery);

void import("./shell/start").then(({ start }) => start());
