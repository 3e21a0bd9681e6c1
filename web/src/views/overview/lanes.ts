/**
 * Lays a frame out on a line. Costs are measured one at a time, so there are no start times: passes
 * follow one another, and each is filled by its draws in order.
 */

import type { Schemas } from "../../api/client";
import type { Lane, Span } from "../../charts/paintTimeline";
import { categoryColor, NEUTRAL } from "../../lib/colors";
import { type Costs, CostSum, type Draws, isEstimated, markerFinder, textAt, titleOf } from "../../lib/draws";
import { joined, percent, plural } from "../../lib/format";
import { explorerUrl } from "../../lib/url";

const PASS_COLOR = "#a9b4cc";
const MARKER_DEPTH = 3;
/** Of a pass. A smaller gap after its draws is only rounding. */
const LEAST_REST = 0.01;

export function lanesOf(snapshot: number, draws: Draws, passes: Schemas["PassRow"][], costs: Costs) {
  const values = costs.of(draws);
  const markersOf = markerFinder(draws);
  const weight = (draw: number) => Math.max(0, values[draw] ?? 0);
  const describe = (cost: number, isRough?: boolean) =>
    joined(
      (isRough ? "≈ " : "") + costs.text(cost),
      !!costs.total && `${percent(cost / costs.total)} of the frame`,
    );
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
      detail: () => joined(describe(length, isRough), plural(own.length, "draw")),
      url,
    });

    // Draws' costs need not add up to their pass's, so they are squeezed where they exceed it.
    const scale = Math.min(1, length / sum);
    let open: (Span & { sum: CostSum })[] = [];
    let at = start;
    for (const draw of own.filter(weight)) {
      const [cost, name] = [weight(draw), titleOf(draws, draw)];
      const estimated = !costs.inClocks && isEstimated(draws, draw);
      drawSpans.push({
        start: at,
        length: cost * scale,
        name,
        estimated,
        color: categoryColor(textAt(draws.category, draw)),
        detail: () =>
          joined(describe(cost, estimated), textAt(draws.category, draw), `ID ${draws.api_id[draw]}`),
        url: () => explorerUrl(snapshot, { draw: draws.api_id[draw] }),
      });

      const { outer, labels } = markersOf(draw, pass?.marker);
      const parted = open.findIndex((span, depth) => span.name !== labels[depth]);
      if (parted >= 0) open = open.slice(0, parted);
      for (let depth = open.length; depth < Math.min(labels.length, MARKER_DEPTH); depth++) {
        const span = {
          start: at,
          length: 0,
          sum: new CostSum(),
          name: labels[depth] ?? "",
          color: NEUTRAL,
          detail: (): string => `Its draws: ${describe(span.sum.value ?? 0, span.sum.isRough)}`,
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
        span.sum.add(cost, estimated);
        span.estimated = span.sum.isRough;
        span.length += cost * scale;
      }
      at += cost * scale;
    }
    if (own.length && sum < length * (1 - LEAST_REST)) {
      const detail = () =>
        `${describe(length - sum, true)} · loads, stores, and work that draws share or hide`;
      drawSpans.push({ start: at, length: length - sum, name: "Rest of the pass", detail, url });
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
