import type { ReactNode } from "react";

/** Beside a point of the window, on the side that has room. */
export function Tooltip({ x, y, children }: { x: number; y: number; children: ReactNode }) {
  const across = x < innerWidth - 340 ? { left: x + 12 } : { right: innerWidth - x + 12 };
  const down = y < innerHeight - 100 ? { top: y + 14 } : { bottom: innerHeight - y + 10 };
  return (
    <div className="tooltip" role="tooltip" style={{ ...across, ...down }}>
      {children}
    </div>
  );
}
