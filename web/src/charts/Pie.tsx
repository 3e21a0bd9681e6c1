import { count, percent } from "../lib/format";
import { Empty } from "../ui/states";
import { Swatch } from "../ui/values";
import type { Bar } from "./Bars";

export function Pie({ slices }: { slices: Bar[] }) {
  const parts = slices.flatMap((slice) =>
    slice.value && slice.value > 0 ? [{ ...slice, value: slice.value }] : [],
  );
  const total = parts.reduce((sum, part) => sum + part.value, 0);
  if (!total) return <Empty title="Nothing above zero to divide" />;
  const negative = slices.filter((slice) => (slice.value ?? 0) < 0).length;
  let start = 0;
  return (
    <div className="pie">
      <svg viewBox="0 0 100 100" role="img" aria-label="Pie chart">
        {parts.map((part, at) => {
          const length = (part.value / total) * 360;
          start += length;
          return (
            <circle
              key={at}
              cx="50"
              cy="50"
              r="39"
              fill="none"
              pathLength={360}
              stroke={part.color}
              strokeWidth="20"
              strokeDasharray={`${Math.max(length - 1, length / 2)} 360`}
              strokeDashoffset={length - start}
            >
              <title>{part.name}</title>
            </circle>
          );
        })}
      </svg>
      <ul>
        {parts.map((part, at) => (
          <li key={at} className="row">
            <Swatch color={part.color ?? "currentColor"} />
            <span className="clip grow">{part.name}</span>
            <span className="number">{part.text}</span>
            <span className="number faint" style={{ width: 42 }}>
              {percent(part.value / total)}
            </span>
          </li>
        ))}
        {negative > 0 && <li className="faint">Left out: {count(negative)} below zero</li>}
      </ul>
    </div>
  );
}
