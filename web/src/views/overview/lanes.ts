/**
 * Lays a frame out on a line. Costs are measured one at a time, so there are no start times: passes
 * follow one another, and each is filled by its draws in order.
 */

import type { Schemas } from "../../api/client";
import type { Lane, Span } from "../../charts/paintTimeline";
import { type Costs, type Draws, markerFinder } from "../../lib/draws";
import { joined, plural } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { describe, DrawSpan, MarkerSpan } from "./spans";

const PASS_COLOR = "#a9b4cc";
const MARKER_DEPTH = 3;
/** Of a pass. A smaller gap after its draws is only rounding. */
const LEAST_REST = 0.01;

export function lanesOf(snapshot: number, draws: Draws, passes: Schemas["PassRow"][], costs: Costs) {
  const frame = { snapshot, draws, costs };
  const values = costs.of(draws);
  const markersOf = markerFinder(draws);
  const weight = (draw: number) => Math.max(0, values[draw] ?? 0);
  const members = new Map<number | null, number[]>(
    [...passes.map((it) => it.pass_id), null].map((id) => [id, []]),
  );
  draws.pass_id.forEach((id, draw) => members.get(id)?.push(draw));

  const [passSpans, drawSpans, markerSpans]: [Span[], Span[], Span[][]] = [[], [], []];
  let start = 0;
  for (const pass of [...passes, undefined]) {
    const own = members.get(pass?.pass_id ?? null) ?? [];
    const sum = own.reduce((total, draw) => total + weight(draw), 0);
    const measured = pass && costs.of(pass);
    const length = Math.max(0, measured ?? sum);
    if (!length) continue;
    const isRough = measured == null || pass?.method === "estimated";
    const url = () => explorerUrl(snapshot, { pass: pass?.pass_id });
    passSpans.push({
      start,
      length,
      name: pass?.name ?? "Outside any pass",
      color: PASS_COLOR,
      estimated: isRough,
      detail: () => joined(describe(costs, length, isRough), plural(own.length, "draw")),
      url,
    });

    // Draws' costs need not add up to their pass's, so they are squeezed where they exceed it.
    const scale = Math.min(1, length / sum);
    const open: MarkerSpan[] = [];
    let at = start;
    for (const draw of own) {
      const span = new DrawSpan(at, weight(draw) * scale, frame, draw);
      if (span.length) drawSpans.push(span);

      const { outer, labels } = markersOf(draw, pass?.marker);
      let depth = 0;
      while (depth < open.length && open[depth]?.name === labels[depth]) depth++;
      for (open.length = depth; depth < Math.min(labels.length, MARKER_DEPTH); depth++) {
        const parent = open.at(-1);
        const path = parent ? `${parent.outer}${parent.name}/` : outer;
        const marker = new MarkerSpan(at, labels[depth] ?? "", frame, pass?.pass_id, path);
        open.push(marker);
        (markerSpans[depth] ??= []).push(marker);
      }
      for (const marker of open) {
        marker.sum.add(values[draw], span.estimated);
        marker.length += span.length;
      }
      at += span.length;
    }
    if (own.length && sum < length * (1 - LEAST_REST)) {
      const detail = () =>
        `${describe(costs, length - sum, true)} · loads, stores, and work that draws share or hide`;
      drawSpans.push({ start: at, length: length - sum, name: "Rest of the pass", detail, url });
    }
    start += length;
  }

  const markerLanes = markerSpans.map((all) => all.filter((it) => it.length)).filter((it) => it.length);
  const lanes: Lane[] = [
    { name: "Passes", spans: passSpans },
    ...markerLanes.map((spans, depth) => ({ name: depth ? "" : "Markers", spans })),
    { name: "Draws", spans: drawSpans },
  ];
  return { lanes, total: start };
}
