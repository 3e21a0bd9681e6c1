import type { Draw } from "../../api/frame";
import { heatColor } from "../../lib/colors";
import { metricText } from "../../lib/draws";
import { count, short } from "../../lib/format";

function times(ratio: number) {
  if (ratio > 0 && ratio < 1) return ratio < 0.01 ? "<0.01×" : `${ratio.toFixed(2)}×`;
  return `${ratio < 100 ? short(ratio) : count(ratio)}×`;
}

export function HeatMap({ draw }: { draw: Draw }) {
  const cells = draw.metrics.flatMap(({ value, median, ...metric }) => {
    if (value == null || median == null) return [];
    const ratio = value >= 0 && median > 0 ? value / median : undefined;
    const typical = `median ${metricText(metric, median)}`;
    return (
      <li
        key={metric.key}
        title={`${metric.name}, ${typical}`}
        style={{ background: ratio == null ? undefined : heatColor(ratio) }}
      >
        <div className="name clip">{metric.name}</div>
        <div className="row">
          <b className="number grow">
            {metric.key === "gpu_ns" && draw.method === "estimated" ? (
              <i>≈ {metricText(metric, value)}</i>
            ) : (
              metricText(metric, value)
            )}
          </b>
          <span className="number name">{ratio == null ? typical : times(ratio)}</span>
        </div>
      </li>
    );
  });
  return cells.length ? (
    <ul className="heat-map">{cells}</ul>
  ) : (
    <p className="faint">No counter or work count was read for this draw.</p>
  );
}
