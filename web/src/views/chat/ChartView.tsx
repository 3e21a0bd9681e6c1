import { Bars } from "../../charts/Bars";
import { Pie } from "../../charts/Pie";
import { Scatter } from "../../charts/Scatter";
import { colorAt } from "../../lib/colors";
import { decimal, duration, plural, short } from "../../lib/format";
import type { Chart } from "./api";

const axis = (name: string, plain = decimal) => ({ name, text: name.endsWith("_ns") ? duration : plain });

export function ChartView({ chart }: { chart: Chart }) {
  const { kind, title, points } = chart;
  const y = axis(chart.y);
  const bars = points.map((it, at) => ({
    name: it.label,
    value: it.y,
    text: it.y == null ? "not measured" : y.text(it.y),
    color: kind === "pie" ? colorAt(at) : undefined,
  }));
  const dots = points.flatMap(({ label: name, x, y }, id) =>
    x == null || y == null ? [] : { id, name, x, y, color: colorAt(0), estimated: false },
  );
  return (
    <figure className="chart stack tight" aria-label={title}>
      <figcaption className="row">
        <h3 className="wrap grow">{title}</h3>
        <code className="faint">{chart.y}</code>
      </figcaption>
      {kind === "bar" && <Bars bars={bars} />}
      {kind === "pie" && <Pie slices={bars} />}
      {kind === "scatter" && (
        <Scatter points={dots} x={axis(chart.x ?? "", short)} y={axis(chart.y, short)} onOpen={() => {}} />
      )}
      {kind === "scatter" && dots.length < points.length && (
        <p className="faint">Left out, as not measured: {plural(points.length - dots.length, "point")}</p>
      )}
    </figure>
  );
}
