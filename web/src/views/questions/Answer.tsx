import { useMemo } from "react";
import type { Schemas } from "../../api/client";
import { useDraws } from "../../api/frame";
import { Bars } from "../../charts/Bars";
import { Pie } from "../../charts/Pie";
import { categoryColor, colorAt } from "../../lib/colors";
import { CostSum, type Draws, isEstimated, textAt } from "../../lib/draws";
import { count, decimal, duration } from "../../lib/format";
import { Empty } from "../../ui/states";
import { BELOW_ZERO, Missing } from "../../ui/values";
import { Table } from "./Table";

type Result = Schemas["ModelResult"];

const MOST_BARS = 40;

function timeByCategory(draws: Draws) {
  const sums = new Map(draws.category.values.map((name) => [name, new CostSum()]));
  draws.gpu_ns.forEach((ns, draw) =>
    sums.get(textAt(draws.category, draw) ?? "")?.add(ns, isEstimated(draws, draw)),
  );
  return sums;
}

/** A model's result as a table or, where it has a column of numbers, as the chart asked for. */
export function Answer({
  result,
  chart,
  text,
}: {
  result: Result;
  chart: string;
  text?: (value: number) => string;
}) {
  const { columns, rows, metadata, summary } = result;
  const draws = useDraws(result.snapshot_id).data;
  const sums = useMemo(() => draws && timeByCategory(draws), [draws]);
  const isRough = (category: unknown) => !!sums?.get(String(category))?.isRough;
  if (!rows.length) return <Empty title="No rows" />;
  const name = columns.find((it) => it.type === "string") ?? columns[0];
  const value =
    columns.find((it) => it.key === metadata.value_key) ?? columns.findLast((it) => it.type !== "string");
  if (!name || !value || !["bar_chart", "pie_chart"].includes(chart))
    return <Table result={result} isRough={isRough} />;

  const isTime = /(^|_)ns($|_)/.test(String(summary.metric ?? value.key));
  const show = text ?? (isTime ? duration : decimal);
  const bars = rows.map((row, at) => {
    const [label, amount] = [String(row[name.key] ?? "NULL"), row[value.key]];
    const known = typeof amount === "number" ? amount : null;
    const color =
      name.key === "category" ? categoryColor(label) : chart === "pie_chart" ? colorAt(at) : "var(--accent)";
    const estimated = isTime && (row.method === "estimated" || (name.key === "category" && isRough(label)));
    const figure =
      known == null ? (
        <Missing reason="It was not measured." />
      ) : estimated ? (
        <span className="time estimated">≈ {show(known)}</span>
      ) : (
        <span title={isTime && known < 0 ? BELOW_ZERO : undefined}>{show(known)}</span>
      );
    return { name: label, value: known, color, estimated, text: figure };
  });
  const rest = bars.splice(MOST_BARS);
  const restSum = rest.reduce((sum, bar) => sum + Math.max(0, bar.value ?? 0), 0);
  return (
    <div className="scroll">
      {chart === "pie_chart" ? (
        <Pie
          slices={[
            ...bars,
            {
              name: `${count(rest.length)} more`,
              value: restSum,
              text: show(restSum),
              color: categoryColor(null),
            },
          ]}
        />
      ) : (
        <Bars bars={bars} />
      )}
      {chart === "bar_chart" && rest.length > 0 && (
        <p className="padded faint">
          The first {MOST_BARS} of {count(rows.length)} rows.
        </p>
      )}
    </div>
  );
}
