import { ticks } from "./scale";

export interface Span {
  start: number;
  length: number;
  name: string;
  detail: () => string;
  /** Without one it is drawn faintly. */
  color?: string;
  /** Drawn hatched. */
  estimated?: boolean;
  url: () => string;
}

/** Its spans are in order and do not overlap. */
export interface Lane {
  name: string;
  spans: Span[];
}

export interface Window {
  start: number;
  length: number;
}

export const RULER_PX = 22;
export const LANE_PX = 24;
const BAR_PX = LANE_PX - 2;
const INK = "#11141a";

export function paintTimeline(
  context: CanvasRenderingContext2D,
  width: number,
  lanes: Lane[],
  view: Window,
  text: (value: number) => string,
) {
  const across = (value: number) => ((value - view.start) / view.length) * width;
  const style = getComputedStyle(context.canvas);
  context.font = `500 11px ${style.fontFamily}`;
  context.textBaseline = "middle";

  context.fillStyle = style.color;
  for (const tick of ticks(view.start, view.start + view.length, width / 110)) {
    context.globalAlpha = 0.25;
    context.fillRect(Math.round(across(tick)), 5, 1, RULER_PX + lanes.length * LANE_PX);
    context.globalAlpha = 1;
    if (across(tick) < width - 56) context.fillText(tick ? text(tick) : "0", across(tick) + 5, 11);
  }

  lanes.forEach(({ spans }, row) => {
    const top = RULER_PX + row * LANE_PX;
    // Thousands of spans can share a pixel: the first one stands for them.
    for (let painted = 0; painted < width;) {
      const span = firstWhere(spans, (it) => across(it.start + it.length) > painted);
      if (!span || across(span.start) >= width) break;
      const left = Math.max(0, across(span.start));
      const right = Math.min(width, across(span.start + span.length));
      paintSpan(context, span, left, right - left, top, style.color);
      painted = Math.max(right, left + 1);
    }
  });
}

/** `isPast` must hold for every span after the one that it finds. */
function firstWhere(spans: Span[], isPast: (span: Span) => boolean): Span | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(spans[middle] as Span)) high = middle;
    else low = middle + 1;
  }
  return spans[low];
}

function paintSpan(
  context: CanvasRenderingContext2D,
  span: Span,
  left: number,
  width: number,
  top: number,
  faint: string,
) {
  const color = span.color ?? faint;
  context.fillStyle = color;
  context.globalAlpha = !span.color ? 0.14 : span.estimated ? 0.6 : 1;
  if (width < 4) {
    context.fillRect(left, top, Math.max(1, width - 0.5), BAR_PX);
    return;
  }
  context.save();
  context.beginPath();
  context.roundRect(left, top, width - 1, BAR_PX, 2);
  context.fill();
  context.clip();
  context.globalAlpha = 1;
  if (span.estimated) {
    context.beginPath();
    for (let x = left - BAR_PX; x < left + width; x += 6) {
      context.moveTo(x, top + BAR_PX);
      context.lineTo(x + BAR_PX, top);
    }
    context.strokeStyle = color;
    context.stroke();
  }
  if (width > 34) {
    context.fillStyle = span.color ? INK : faint;
    context.fillText(fitted(context, span.name, width - 11), left + 5, top + BAR_PX / 2 + 0.5);
  }
  context.restore();
}

function fitted(context: CanvasRenderingContext2D, text: string, room: number): string {
  const needed = context.measureText(text).width;
  return needed <= room
    ? text
    : `${text.slice(0, Math.max(1, Math.floor((text.length * room) / needed) - 2))}…`;
}
