/** Draws and passes in one shape, for the waterfall and the pane beside it. */

import type { Schemas } from "../../api/client";
import { drawName } from "../../lib/draws";
import type { Comparison } from "./api";

export type Level = "draws" | "passes";

export interface Row {
  key: string;
  name: string;
  /** The markers around a draw. */
  path?: string | null;
  cost: Schemas["CostChange"];
  /** "added", "removed" or "moved". */
  status?: string;
  differences: Schemas["Difference"][];
  /** On each side, what the explorer opens. */
  places: [Place, Place];
}

type Place = { draw: number; estimated: boolean } | { pass: number } | undefined;

/** A draw with no label of its own is named after its call. */
const IS_CALL = /^(vkCmd|gl[A-Z])/;

const statusOf = (status: Schemas["PairStatus"], isMoved = false) =>
  status === "paired" ? (isMoved ? "moved" : undefined) : status;

export const isReal = ({ verdict }: Schemas["CostChange"]) => verdict === "slower" || verdict === "faster";

export const isEstimated = (place: Place) => !!place && "draw" in place && place.estimated;

/** Whether its `delta` rests on an estimate. */
export const isRough = ({ places, cost }: Row) => places.some(isEstimated) && !cost.is_of_pass;

/** Changes beyond the noise first. */
export function rowsOf(compared: Comparison, level: Level): Row[] {
  if (level === "draws") {
    const place = (it: Schemas["DrawDiff"]["base"]) =>
      it ? { draw: it.api_id, estimated: it.is_estimated } : undefined;
    return compared.draws.map((it) => ({
      ...it,
      key: `draw-${it.base?.api_id ?? ""}-${it.new?.api_id ?? ""}`,
      name:
        it.marker && !IS_CALL.test(it.name) ? it.name : `${drawName(it.name)} ${(it.new ?? it.base)?.api_id}`,
      path: it.marker,
      status: statusOf(it.status, it.is_moved),
      places: [place(it.base), place(it.new)],
    }));
  }
  const place = (pass: number | null | undefined) => (pass == null ? undefined : { pass });
  const size = (row: Row) => Math.abs(row.cost.delta ?? 0);
  return compared.passes
    .filter((it) => !it.is_same_work || isReal(it.cost))
    .map((it): Row => ({
      ...it,
      key: `pass-${it.base_pass_id ?? ""}-${it.new_pass_id ?? ""}`,
      status: statusOf(it.status),
      places: [place(it.base_pass_id), place(it.new_pass_id)],
    }))
    .sort((a, b) => Number(isReal(b.cost)) - Number(isReal(a.cost)) || size(b) - size(a));
}
