import type { PointerEvent, ReactNode } from "react";
import { ticks } from "../../charts/scale";
import { decimal, short } from "../../lib/format";
import { useSize } from "../../lib/useSize";

export interface Line {
  name: string;
  unit: string;
  /** In seconds, rising. */
  times: number[];
  values: (number | null)[];
}

/** What the charts of one page share, so that they can be read against each other. */
export interface Axis {
  from: number;
  to: number;
  /** A longer time between two samples breaks the line. */
  longestStep: number;
  marked?: [number, number];
  pointer: number | undefined;
  setPointer: (seconds: number | undefined) => void;
}

const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [118, 8, 20, 42, 14];

export function LineChart({ line, axis, children }: { line: Line; axis: Axis; children: ReactNode }) {
  const [ref, { width }] = useSize<HTMLDivElement>();
  const [low, high] = range(line);
  const span = axis.to - axis.from || 1;
  const x = (seconds: number) => LEFT + ((seconds - axis.from) / span) * (width - LEFT - RIGHT);
  const y = (value: number) => HEIGHT - BOTTOM - ((value - low) / (high - low)) * (HEIGHT - TOP - BOTTOM);
  const point = ({ clientX, currentTarget }: PointerEvent) => {
    const share = (clientX - currentTarget.getBoundingClientRect().left - LEFT) / (width - LEFT - RIGHT);
    axis.setPointer(axis.from + span * Math.min(1, Math.max(0, share)));
  };
  const at = axis.pointer == null ? undefined : nearest(line.times, axis.pointer);
  const [time, value] = at == null ? [] : [line.times[at], line.values[at]];

  return (
    <section className="panel line-chart" aria-label={line.name}>
      <header>
        <h2 className="clip grow" title={line.name}>
          {line.name}
        </h2>
        <span className="number">
          {time == null ? children : <Amount value={value} unit={line.unit} note={`at ${decimal(time)} s`} />}
        </span>
      </header>
      <div ref={ref} onPointerMove={point} onPointerLeave={() => axis.setPointer(undefined)}>
        <svg height={HEIGHT} role="img" aria-label={`${line.name} over time`}>
          {width > 0 && (
            <>
              {axis.marked && (
                <rect
                  className="marked"
                  x={x(axis.marked[0])}
                  width={Math.max(1, x(axis.marked[1]) - x(axis.marked[0]))}
                  y={TOP}
                  height={HEIGHT - TOP - BOTTOM}
                />
              )}
              {ticks(low, high, 3).map((tick) => (
                <g key={tick}>
                  <line x1={LEFT} x2={width - RIGHT} y1={y(tick)} y2={y(tick)} />
                  <text x={LEFT - 6} y={y(tick) + 3} textAnchor="end">
                    {Math.abs(tick) < 1e4 ? decimal(tick) : short(tick)}
                  </text>
                </g>
              ))}
              {ticks(axis.from, axis.to, width / 70).map((tick) => (
                <text key={tick} x={x(tick)} y={HEIGHT - 6} textAnchor="middle">
                  {decimal(tick + 0)} s
                </text>
              ))}
              <path d={path(line, axis.longestStep, x, y)} />
              {time != null && value != null && <circle cx={x(time)} cy={y(value)} r={3} />}
            </>
          )}
        </svg>
      </div>
    </section>
  );
}

export function Amount({ value, unit, note }: { value?: number | null; unit: string; note?: string }) {
  return (
    <>
      {note && <span className="faint">{note} </span>}
      {value == null ? <span className="faint">no value</span> : `${decimal(value)} ${unit}`}
    </>
  );
}

/** Temperatures have no natural zero; all else is drawn from it. */
function range({ unit, values }: Line): [number, number] {
  const known = values.filter((value) => value != null);
  const [low, high] = known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
  if (unit === "°C") return [Math.floor(low / 10) * 10, Math.floor(high / 10) * 10 + 10];
  if (unit === "%") return [Math.min(0, low), Math.max(100, high)];
  return [Math.min(0, low * 1.1), Math.max(0, high * 1.1) || (low < 0 ? 0 : 1)];
}

function path(
  { times, values }: Line,
  longestStep: number,
  x: (s: number) => number,
  y: (v: number) => number,
) {
  const step = (time: number, at: number) => {
    const value = values[at];
    if (value == null) return "";
    const place = `${x(time).toFixed(1)} ${y(value).toFixed(1)}`;
    const isJoined = values[at - 1] != null && time - (times[at - 1] ?? time) <= longestStep;
    // A sample by itself is a dot.
    return isJoined ? `L${place}` : `M${place}h0`;
  };
  return times.map(step).join("");
}

function nearest(times: number[], seconds: number): number | undefined {
  const distances = times.map((time) => Math.abs(time - seconds));
  return times.length ? distances.indexOf(Math.min(...distances)) : undefined;
}
