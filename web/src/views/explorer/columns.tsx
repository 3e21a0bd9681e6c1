/** The columns of the table of draws, for each of its tabs. */

import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { categoryColor, heatColor } from "../../lib/colors";
import {
  type Costs,
  type Draws,
  isEstimated,
  median,
  type Metric,
  metricText,
  textAt,
  type TextColumn,
} from "../../lib/draws";
import { count, joined, percent } from "../../lib/format";
import { ranks } from "../../lib/sorting";
import { Cost, Meter, Missing, Swatch } from "../../ui/values";
import type { Group } from "./rows";

export const COLUMN_SETS = ["params", "metrics", "label"] as const;
export type ColumnSet = (typeof COLUMN_SETS)[number];

export interface Column {
  key: string;
  title: string;
  /** In pixels. The name has none: it follows the table's width. */
  width: number;
  isNumber?: boolean;
  /** What it sorts by, for each draw. */
  values: () => readonly (number | null)[];
  cell: (draw: number) => ReactNode;
  groupCell?: (group: Group) => ReactNode;
  background?: (draw: number) => string | undefined;
}

function text(key: string, title: string, width: number, column: TextColumn): Column {
  return { key, title, width, values: () => ranks(column), cell: (draw) => textAt(column, draw) };
}

function number(key: string, title: string, width: number, values: (number | null)[], show = count): Column {
  const cell = (draw: number) => (values[draw] == null ? null : show(values[draw]));
  return { key, title, width, isNumber: true, values: () => values, cell };
}

function costColumns(draws: Draws, costs: Costs): Column[] {
  const values = costs.of(draws);
  const greatest = values.reduce<number>((most, value) => Math.max(most, value ?? 0), 0);
  const share = (value: number | null | undefined, estimated: boolean, hasBar: boolean) =>
    value == null || !costs.total ? null : (
      <span className="row">
        {hasBar && <Meter share={value / greatest} estimated={estimated} />}
        <span className="share">{percent(value / costs.total)}</span>
      </span>
    );
  return [
    {
      ...number("cost", costs.name, 100, values),
      cell: (draw) => (
        <Cost
          value={values[draw]}
          inClocks={costs.inClocks}
          estimated={!costs.inClocks && isEstimated(draws, draw)}
          reason={costs.inClocks ? undefined : textAt(draws.reason, draw)}
        />
      ),
      groupCell: ({ sum, pass }) =>
        pass && !costs.inClocks ? (
          <Cost
            value={pass.gpu_ns}
            estimated={pass.method === "estimated"}
            reason="The pass, timed whole. Its draws need not add up to this."
          />
        ) : (
          <>
            {sum.value != null && <span className="faint">Σ </span>}
            <Cost value={sum.value} inClocks={costs.inClocks} estimated={sum.isRough} reason={sum.caveat} />
          </>
        ),
    },
    {
      ...number("share", "Of frame", 108, values),
      cell: (draw) => share(values[draw], isEstimated(draws, draw), true),
      groupCell: ({ sum, pass }) => share((!costs.inClocks && pass?.gpu_ns) || sum.value, sum.isRough, false),
    },
  ];
}

function nameColumn(draws: Draws): Column {
  function cell(draw: number) {
    const [name, category] = [textAt(draws.name, draw), textAt(draws.category, draw)];
    // Without a marker the name is only the call's, which most draws share.
    const kind = draws.marker.indices[draw] == null && textAt(draws.subcategory, draw);
    return (
      <>
        <Swatch color={categoryColor(category)} />
        <span className="clip" title={joined(name, category, kind)}>
          {name}
          {kind && <span className="faint"> {kind}</span>}
        </span>
      </>
    );
  }
  return { ...text("name", "Draw", 0, draws.name), cell };
}

function metricColumn(metric: Metric): Column {
  const { key, name, values } = metric;
  return {
    ...number(`metric.${key}`, name, Math.min(132, Math.max(92, name.length * 3.6 + 30)), values),
    cell: (draw) =>
      values[draw] == null ? (
        <Missing reason="It was not read for this draw." />
      ) : (
        metricText(metric, values[draw])
      ),
    background: (draw) => {
      const ratio = (values[draw] ?? 0) / median(metric);
      return ratio > 1 && Number.isFinite(ratio) ? heatColor(ratio, 0.6) : undefined;
    },
  };
}

/** The first two are always the id and the name. */
export function columnsOf(
  set: ColumnSet,
  draws: Draws,
  costs: Costs,
  passes: Schemas["PassRow"][],
  metrics: Metric[],
): Column[] {
  const common = [
    { ...number("id", "ID", 60, draws.api_id, String), values: () => draws.api_id.map((_, draw) => draw) },
    nameColumn(draws),
    // The other tabs need the room that the share would take.
    ...costColumns(draws, costs).slice(0, set === "params" ? 2 : 1),
  ];
  if (set === "metrics") {
    const shownAsCost = costs.inClocks ? "clocks" : "gpu_ns";
    return [...common, ...metrics.filter(({ key }) => key !== shownAsCost).map(metricColumn)];
  }
  if (set === "label") {
    return [
      ...common,
      text("category", "Category", 130, draws.category),
      text("subcategory", "Subcategory", 120, draws.subcategory),
      number("confidence", "Confidence", 92, draws.confidence, (it) => it.toFixed(2)),
      text("source", "Source", 72, draws.label_source),
      text("detail", "Detail", 280, draws.detail),
    ];
  }
  const passNames = new Map(passes.map((pass) => [pass.pass_id, pass.name]));
  return [
    ...common,
    {
      ...number("pass", "Pass", 124, draws.pass_id),
      isNumber: false,
      cell: (draw) => passNames.get(draws.pass_id[draw] ?? -1),
    },
    number("indices", "Indices", 76, draws.index_count),
    number("vertices", "Vertices", 76, draws.vertex_count),
    number("instances", "Instances", 84, draws.instance_count),
    number("pipeline", "Pipeline", 76, draws.pipeline_id, String),
    text("call", "Call", 170, draws.api_name),
  ];
}
