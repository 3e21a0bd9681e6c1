import { useMemo } from "react";
import { useDraws } from "../../api/frame";
import { Bars } from "../../charts/Bars";
import { Pie } from "../../charts/Pie";
import { categoryColor, colorAt } from "../../lib/colors";
import { type Draws, metricText } from "../../lib/draws";
import { count } from "../../lib/format";
import { Empty, Loaded } from "../../ui/states";
import { BELOW_ZERO, Missing } from "../../ui/values";
import { isId, isRoughTime, type Result, someDraws, timeByCategory, unitOf } from "./figures";
import { Table } from "./Table";

const MOST_BARS = 40;

interface Props {
  result: Result;
  chart: string;
}

/** A model's result as a table or, where it has a column of numbers, as the chart asked for. */
export function Answer(props: Props) {
  // Only the draws tell which sums are estimates.
  const draws = useDraws(props.result.snapshot_id);
  return <Loaded query={draws}>{(draws) => <Shown {...props} draws={draws} />}</Loaded>;
}

function Shown({ result, chart, draws }: Props & { draws: Draws }) {
  const { columns, rows, metadata } = result;
  const times = useMemo(() => timeByCategory(draws), [draws]);
  if (!rows.length) return <Empty title="No rows" />;
  const name = columns.find((it) => it.type === "string") ?? columns[0];
  const value =
    columns.find((it) => it.key === metadata.value_key) ??
    columns.findLast((it) => it.type !== "string" && !isId(it.key));
  if (!name || !value || !["bar_chart", "pie_chart"].includes(chart))
    return <Table result={result} times={times} />;

  const unit = unitOf(result, value.key);
  const isTime = unit === "ns";
  const show = (amount: number) => metricText({ unit }, amount);
  const bars = rows.map((row, at) => {
    const [label, amount] = [String(row[name.key] ?? "NULL"), row[value.key]];
    const known = typeof amount === "number" ? amount : null;
    const color =
      name.key === "category" ? categoryColor(label) : chart === "pie_chart" ? colorAt(at) : "var(--accent)";
    const estimated = isTime && isRoughTime(row, times);
    const figure =
      known == null ? (
        <Missing reason="It was not measured." />
      ) : estimated ? (
        <span className="time estimated">≈ {show(known)}</span>
      ) : (
        <span title={isTime && known < 0 ? BELOW_ZERO : undefined}>{show(known)}</span>
      );
    const some = someDraws(result, row, times);
    return { name: some ? `${label} (${some} draws)` : label, value: known, color, estimated, text: figure };
  });
  const rest = bars.splice(MOST_BARS);
  const restSum = rest.reduce((sum, bar) => sum + Math.max(0, bar.value ?? 0), 0);
  return (
    <div className="scroll">
      {value.key !== metadata.value_key && (
        <p className="caption charted">
          {value.label} by {name.label}
        </p>
      )}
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
