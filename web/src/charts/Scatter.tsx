import { type KeyboardEvent, type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
import { useSize } from "../lib/useSize";
import { sharpContext, ticks } from "./scale";
import { Tooltip } from "./Tooltip";

export interface Point {
  id: number;
  name: string;
  x: number;
  y: number;
  color: string;
  /** Drawn hollow. */
  estimated: boolean;
}

interface Axis {
  name: string;
  text: (value: number) => string;
}

const MARGIN = { left: 72, right: 28, top: 30, bottom: 46 };
const REACH_PX = 10;

/** Where values lie on an axis, from 0 to 1. A logarithmic one is given only values above zero. */
function scaleOf(values: number[], isLog: boolean | undefined, wanted: number) {
  const low = values.reduce((least, value) => Math.min(least, value), isLog ? Infinity : 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0);
  if (!isLog || !values.length) {
    const least = Math.min(0, low);
    const end = high > least ? high + (high - least) * 0.04 : least + 1;
    return { at: (value: number) => (value - least) / (end - least), ticks: ticks(least, end, wanted) };
  }
  const [first, last] = [Math.floor(Math.log10(low)), Math.log10(high) + 0.15];
  const powers = ticks(first, last, Math.min(wanted, last - first)).filter(Number.isInteger);
  return {
    at: (value: number) => (Math.log10(value) - first) / (last - first),
    ticks: powers.map((it) => 10 ** it),
  };
}

export function Scatter({
  points,
  x,
  y,
  isLog,
  onOpen,
}: {
  points: Point[];
  x: Axis;
  y: Axis;
  isLog?: boolean;
  onOpen: (point: Point) => void;
}) {
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hover, setHover] = useState<{ point: Point; x: number; y: number }>();
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];

  const plot = useMemo(() => {
    const [xs, ys] = [
      scaleOf(
        points.map((it) => it.x),
        isLog,
        7,
      ),
      scaleOf(
        points.map((it) => it.y),
        isLog,
        6,
      ),
    ];
    return {
      across: (value: number) => MARGIN.left + xs.at(value) * (right - MARGIN.left),
      down: (value: number) => bottom - ys.at(value) * (bottom - MARGIN.top),
      xTicks: xs.ticks,
      yTicks: ys.ticks,
    };
  }, [points, isLog, right, bottom]);

  useEffect(() => {
    const context = sharpContext(canvas.current, width, height);
    if (!context) return;
    context.globalAlpha = 0.8;
    for (const point of points) {
      context.beginPath();
      context.arc(plot.across(point.x), plot.down(point.y), points.length > 2000 ? 2 : 3.5, 0, 2 * Math.PI);
      context.fillStyle = context.strokeStyle = point.color;
      if (point.estimated) context.stroke();
      else context.fill();
    }
  }, [points, plot, width, height]);

  function track({ nativeEvent: { offsetX, offsetY }, clientX, clientY }: MouseEvent) {
    let [nearest, least]: [Point | undefined, number] = [undefined, REACH_PX];
    for (const point of points) {
      const distance = Math.hypot(plot.across(point.x) - offsetX, plot.down(point.y) - offsetY);
      if (distance < least) [nearest, least] = [point, distance];
    }
    setHover(nearest && { point: nearest, x: clientX, y: clientY });
  }

  /** Left and right go along one axis, up and down along the other. The first press finds the highest. */
  function press(event: KeyboardEvent) {
    if (event.key === "Enter" && hover) return onOpen(hover.point);
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    const axis = hover && ["ArrowLeft", "ArrowRight"].includes(event.key) ? "x" : "y";
    const inOrder = points.toSorted((a, b) => a[axis] - b[axis]);
    const point = hover ? inOrder[inOrder.indexOf(hover.point) + by] : inOrder.at(-1);
    const { left, top } = event.currentTarget.getBoundingClientRect();
    if (point) setHover({ point, x: left + plot.across(point.x), y: top + plot.down(point.y) });
  }

  return (
    <div className="scatter" ref={frame}>
      <svg aria-hidden>
        {plot.yTicks.map((tick) => (
          <g key={tick} transform={`translate(0 ${plot.down(tick)})`}>
            <line x1={MARGIN.left} x2={right} />
            <text x={MARGIN.left - 8} dy="4" textAnchor="end">
              {y.text(tick)}
            </text>
          </g>
        ))}
        {plot.xTicks.map((tick) => (
          <g key={tick} transform={`translate(${plot.across(tick)} 0)`}>
            <line y1={MARGIN.top} y2={bottom} />
            <text y={bottom + 17} textAnchor="middle">
              {x.text(tick)}
            </text>
          </g>
        ))}
        {hover && <circle cx={plot.across(hover.point.x)} cy={plot.down(hover.point.y)} r={7} />}
        <text x={right} y={height - 10} textAnchor="end">
          {x.name} →
        </text>
        <text x={14} y={18}>
          ↑ {y.name}
        </text>
      </svg>
      <canvas
        ref={canvas}
        role="img"
        aria-label={`${y.name} against ${x.name}, ${points.length} draws`}
        style={{ cursor: hover && "pointer" }}
        tabIndex={0}
        onKeyDown={press}
        onBlur={() => setHover(undefined)}
        onMouseMove={track}
        onMouseLeave={() => setHover(undefined)}
        onClick={() => hover && onOpen(hover.point)}
      />
      {hover && (
        <Tooltip x={hover.x} y={hover.y}>
          <div>{hover.point.name}</div>
          <div className="soft">
            {y.text(hover.point.y)} · {x.text(hover.point.x)} {x.name}
          </div>
        </Tooltip>
      )}
    </div>
  );
}
