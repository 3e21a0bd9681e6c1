import type { PointerEvent } from "react";

const LEAST = 25;
const MOST = 65;

/** Between two panes. `percent` is the width of the left one. */
export function Divider({ percent, onChange }: { percent: number; onChange: (percent: number) => void }) {
  const change = (next: number) => onChange(Math.max(LEAST, Math.min(MOST, next)));
  function drag({ currentTarget: handle, pointerId, clientX }: PointerEvent) {
    const box = handle.parentElement?.getBoundingClientRect();
    if (box && handle.hasPointerCapture(pointerId)) change(((clientX - box.left) / box.width) * 100);
  }
  return (
    <div
      className="divider"
      role="separator"
      tabIndex={0}
      aria-label="Width of the table"
      aria-orientation="vertical"
      aria-valuemin={LEAST}
      aria-valuemax={MOST}
      aria-valuenow={Math.round(percent)}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={drag}
      onKeyDown={(event) => change(percent + ({ ArrowLeft: -2, ArrowRight: 2 }[event.key] ?? 0))}
    />
  );
}
