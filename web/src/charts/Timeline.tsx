import { type KeyboardEvent, type PointerEvent, useEffect, useRef, useState } from "react";
import { useTheme } from "../lib/preferences";
import { useSize } from "../lib/useSize";
import { useWheel } from "../lib/useWheel";
import { LANE_PX, type Lane, paintTimeline, RULER_PX, type Span, type Window } from "./paintTimeline";
import { sharpContext } from "./scale";
import { Tooltip } from "./Tooltip";

interface Props {
  lanes: Lane[];
  total: number;
  view: Window;
  text: (value: number) => string;
  onView: (view: Window) => void;
  onOpen: (span: Span) => void;
}

const DEEPEST_ZOOM = 1e6;
const DRAG_PX = 4;
const LEAST_STEP_PX = 3;

/** Keeps the point at `anchor`, from 0 to 1 across the view, where it is. */
export function zoomed(view: Window, total: number, factor: number, anchor = 0.5): Window {
  const length = Math.min(total, Math.max(total / DEEPEST_ZOOM, view.length / factor));
  return panned({ start: view.start + (view.length - length) * anchor, length }, total, 0);
}

function panned({ start, length }: Window, total: number, widths: number): Window {
  return { start: Math.max(0, Math.min(total - length, start + widths * length)), length };
}

export function Timeline({ lanes, total, view, text, onView, onOpen }: Props) {
  const [track, { width }] = useSize<HTMLDivElement>();
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; view: Window; moved: boolean }>(null);
  const [hover, setHover] = useState<{ span: Span; lane: number; x: number; y: number }>();
  const [theme] = useTheme();
  const height = RULER_PX + lanes.length * LANE_PX;

  useEffect(() => {
    const context = sharpContext(canvas.current, width, height);
    if (context) paintTimeline(context, width, lanes, view, text);
  }, [lanes, view, text, width, height, theme]);

  useWheel(canvas, (event) => {
    const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    // A plain wheel is left to scroll the page.
    if (!sideways && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    if (sideways) onView(panned(view, total, event.deltaX / width));
    else onView(zoomed(view, total, Math.exp(-event.deltaY / 200), event.offsetX / width));
  });

  function spanAt({ nativeEvent: { offsetX, offsetY } }: PointerEvent) {
    const at = view.start + (offsetX / width) * view.length;
    const lane = Math.floor((offsetY - RULER_PX) / LANE_PX);
    const span = lanes[lane]?.spans.find((span) => span.start <= at && at < span.start + span.length);
    return span && { span, lane };
  }

  function move(event: PointerEvent) {
    const held = drag.current;
    if (held && (held.moved || Math.abs(event.clientX - held.x) > DRAG_PX)) {
      held.moved = true;
      onView(panned(held.view, total, (held.x - event.clientX) / width));
    }
    const found = held?.moved ? undefined : spanAt(event);
    setHover(found && { ...found, x: event.clientX, y: event.clientY });
  }

  function release(event: PointerEvent) {
    const found = drag.current?.moved === false && spanAt(event);
    drag.current = null;
    if (found) onOpen(found.span);
  }

  const across = (value: number) =>
    Math.max(0, Math.min(width, ((value - view.start) / view.length) * width));
  const widthOf = (span: Span) => across(span.start + span.length) - across(span.start);

  /** Among the spans that are wide enough to point at: zooming reaches the rest. */
  function step(sideways: number, down: number) {
    const lane = hover ? Math.max(0, Math.min(lanes.length - 1, hover.lane + down)) : 0;
    const spans = lanes[lane]?.spans.filter((span) => widthOf(span) >= LEAST_STEP_PX) ?? [];
    const from = hover?.span.start ?? -1;
    const span =
      sideways < 0 && hover
        ? spans.findLast((it) => it.start < from)
        : spans.find((it) => (sideways ? it.start : it.start + it.length) > from);
    const box = canvas.current?.getBoundingClientRect();
    if (span && box) setHover({ span, lane, x: box.left + across(span.start), y: box.bottom - 8 });
  }

  function press(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { w: 1.5, "+": 1.5, "=": 1.5, s: 1 / 1.5, "-": 1 / 1.5, 0: 1 / DEEPEST_ZOOM }[event.key];
    const widths = { a: -0.2, d: 0.2 }[event.key];
    const [sideways, down] = [
      { ArrowLeft: -1, ArrowRight: 1 }[event.key],
      { ArrowUp: -1, ArrowDown: 1 }[event.key],
    ];
    if (factor) onView(zoomed(view, total, factor));
    else if (widths) onView(panned(view, total, widths));
    else if (sideways ?? down) step(sideways ?? 0, down ?? 0);
    else if (event.key === "Enter" && hover) onOpen(hover.span);
    else return;
    event.preventDefault();
  }

  return (
    <div className="timeline">
      <div className="lanes caption">
        {lanes.map((lane, at) => (
          <div key={at}>{lane.name}</div>
        ))}
      </div>
      <div className="track" ref={track}>
        <canvas
          ref={canvas}
          tabIndex={0}
          role="img"
          aria-label="Timeline. W and S zoom, A and D pan, the arrows choose, Enter opens."
          style={{ height, cursor: hover ? "pointer" : "grab" }}
          onPointerDown={(event) => {
            if (event.button !== 0) return;
            event.currentTarget.setPointerCapture(event.pointerId);
            drag.current = { x: event.clientX, view, moved: false };
          }}
          onPointerMove={move}
          onPointerUp={release}
          onPointerCancel={() => (drag.current = null)}
          onPointerLeave={() => setHover(undefined)}
          onBlur={() => setHover(undefined)}
          onKeyDown={press}
        />
        {hover && (
          <span
            className="pointed"
            style={{
              left: across(hover.span.start),
              width: widthOf(hover.span),
              top: RULER_PX + hover.lane * LANE_PX,
            }}
          />
        )}
      </div>
      {hover && (
        <Tooltip x={hover.x} y={hover.y}>
          <div>{hover.span.name}</div>
          <div className="soft">{hover.span.detail()}</div>
        </Tooltip>
      )}
    </div>
  );
}
