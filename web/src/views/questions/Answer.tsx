import { useMemo } from "react";
import type { Schemas } from "../../api/client";
import { useDraws } from "../../api/frame";
import { Bars } from "../../charts/Bars";
import { Pie } from "../../charts/Pie";
import { categoryColor, colorAt } from "../../lib/colors";
import { CostSum, type Draws, isEstimated, textAt } from "../../lib/draws";
import { count, decimal, duration } from "../../lib/format";
import { Empty } from "../../ui/states";
import { Missing } from "../../ui/values";

type Result = Schemas["ModelResult"];

const MOST_ROWS = 1000;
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
  if (!rows.length) return <Empty title="No rows" />;
  const name = columns.find((it) => it.type === "string") ?? columns[0];
  const value =
    columns.find((it) => it.key === metadata.value_key) ?? columns.findLast((it) => it.type !== "string");
  if (!name || !value || !["bar_chart", "pie_chart"].includes(chart)) return <Table result={result} />;

  const isTime = /(^|_)ns($|_)/.test(String(summary.metric ?? value.key));
  const show = text ?? (isTime ? duration : decimal);
  const bars = rows.map((row, at) => {
    const [label, amount] = [String(row[name.key] ?? "NULL"), row[value.key]];
    const known = typeof amount === "number" ? amount : null;
    const color =
      name.key === "category" ? categoryColor(label) : chart === "pie_chart" ? colorAt(at) : "var(--accent)";
    const estimated =
      isTime && (row.method === "estimated" || (name.key === "category" && sums?.get(label)?.isRough));
    const figure =
      known == null ? (
        <Missing reason="NULL" />
      ) : estimated ? (
        <span className="time estimated">≈ {show(known)}</span>
      ) : (
        show(known)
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

function cell(value: unknown, { key, type }: Result["columns"][number]) {
  if (value == null) return <span className="faint">NULL</span>;
  if (typeof value !== "number" || /(^|_)id$/.test(key)) return String(value);
  return type === "percent" ? `${value.toFixed(1)}%` : decimal(value);
}

function Table({ result: { columns, rows } }: { result: Result }) {
  const align = (type: string) => (type === "string" ? undefined : "number");
  return (
    <div className="scroll" tabIndex={0}>
      <table className="answer">
        <thead>
          <tr>
            {columns.map((it) => (
              <th key={it.key} className={align(it.type)}>
                {it.label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MOST_ROWS).map((row, at) => (
            <tr key={at}>
              {columns.map((it) => (
                <td key={it.key} className={align(it.type)} title={String(row[it.key] ?? "")}>
                  {cell(row[it.key], it)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && (
        <p className="padded faint">
          The first {count(MOST_ROWS)} of {count(rows.length)} rows.
        </p>
      )}
    </div>
  );
}
