import { type MouseEvent, useEffect, useMemo, useRef, useState } from "react";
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

function range(values: number[]): [number, number] {
  const low = values.reduce((least, value) => Math.min(least, value), 0);
  const high = values.reduce((most, value) => Math.max(most, value), 0);
  return [low, high > low ? high + (high - low) * 0.04 : low + 1];
}

export function Scatter({
  points,
  x,
  y,
  onOpen,
}: {
  points: Point[];
  x: Axis;
  y: Axis;
  onOpen: (point: Point) => void;
}) {
  const [frame, { width, height }] = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const [hover, setHover] = useState<{ point: Point; x: number; y: number }>();
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];

  const plot = useMemo(() => {
    const [xs, ys] = [range(points.map((it) => it.x)), range(points.map((it) => it.y))];
    return {
      across: (value: number) => MARGIN.left + ((value - xs[0]) / (xs[1] - xs[0])) * (right - MARGIN.left),
      down: (value: number) => bottom - ((value - ys[0]) / (ys[1] - ys[0])) * (bottom - MARGIN.top),
      xTicks: ticks(...xs, 7),
      yTicks: ticks(...ys, 6),
    };
  }, [points, right, bottom]);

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
          <text key={tick} x={plot.across(tick)} y={bottom + 17} textAnchor="middle">
            {x.text(tick)}
          </text>
        ))}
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
