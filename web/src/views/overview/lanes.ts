/**
 * Lays a frame out on a line. Costs are measured one at a time, so there are no start times: passes
 * follow one another, and each is filled by its draws in order.
 */

import type { Schemas } from "../../api/client";
import type { Lane, Span } from "../../charts/paintTimeline";
import { categoryColor, NEUTRAL } from "../../lib/colors";
import { type Costs, type Draws, isEstimated, markerFinder, textAt } from "../../lib/draws";
import { joined, percent, plural } from "../../lib/format";
import { explorerUrl } from "../../lib/url";

const PASS_COLOR = "#a9b4cc";
const MARKER_DEPTH = 3;

export function lanesOf(snapshot: number, draws: Draws, passes: Schemas["PassRow"][], costs: Costs) {
  const values = costs.of(draws);
  const markersOf = markerFinder(draws);
  const weight = (draw: number) => Math.max(0, values[draw] ?? 0);
  const describe = (cost: number) =>
    joined(costs.text(cost), !!costs.total && `${percent(cost / costs.total)} of the frame`);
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
    passSpans.push({
      start,
      length,
      name: pass?.name ?? "Outside any pass",
      color: PASS_COLOR,
      estimated: measured == null || pass?.method === "estimated",
      detail: () => joined(describe(length), plural(own.length, "draw")),
      url: () => explorerUrl(snapshot, { pass: pass?.pass_id }),
    });

    // Draws' costs need not add up to their pass's, so they are squeezed where they exceed it.
    const scale = Math.min(1, length / sum);
    let open: (Span & { cost: number })[] = [];
    let at = start;
    for (const draw of own.filter(weight)) {
      const [cost, name] = [weight(draw), textAt(draws.name, draw) ?? ""];
      const estimated = !costs.inClocks && isEstimated(draws, draw);
      drawSpans.push({
        start: at,
        length: cost * scale,
        name,
        estimated,
        color: categoryColor(textAt(draws.category, draw)),
        detail: () => joined(describe(cost), textAt(draws.category, draw), estimated && "estimated"),
        url: () => explorerUrl(snapshot, { draw: draws.api_id[draw] }),
      });

      const { outer, labels } = markersOf(draw, pass?.marker);
      const parted = open.findIndex((span, depth) => span.name !== labels[depth]);
      if (parted >= 0) open = open.slice(0, parted);
      for (let depth = open.length; depth < Math.min(labels.length, MARKER_DEPTH); depth++) {
        const span = {
          start: at,
          length: 0,
          cost: 0,
          name: labels[depth] ?? "",
          color: NEUTRAL,
          detail: (): string => `Its draws: ${describe(span.cost)}`,
          url: () =>
            explorerUrl(snapshot, {
              pass: pass?.pass_id,
              marker: outer + labels.slice(0, depth + 1).join("/"),
            }),
        };
        open.push(span);
        (markerSpans[depth] ??= []).push(span);
      }
      for (const span of open) {
        span.cost += cost;
        span.length += cost * scale;
      }
      at += cost * scale;
    }
    start += length;
  }

  const lanes: Lane[] = [
    { name: "Passes", spans: passSpans },
    ...markerSpans.map((spans, depth) => ({ name: depth ? "" : "Markers", spans })),
    { name: "Draws", spans: drawSpans },
  ];
  return { lanes, total: start };
}
