/** Asks for the first view's data before loading the code that shows it, so the two overlap. */

import "./styles/index.css";

import { queries } from "./api/events";
import { drawsQuery, passesQuery } from "./api/frame";
import { snapshotsQuery } from "./api/snapshots";

// A failure is left to the view, which asks again.
const opened = /^\/captures\/(\d+)(\/explorer)?$/.exec(location.pathname)?.[1];
if (opened) {
  void queries.prefetchQuery(drawsQuery(Number(opened)));
  void queries.prefetchQuery(passesQuery(Number(opened)));
}
void queries.prefetchQuery(snapshotsQuery);
// Arriving later, the font would make the page be laid out twice.
void document.fonts.load('1em "Inter Variable"');

void import("./shell/start").then(({ start }) => start());
