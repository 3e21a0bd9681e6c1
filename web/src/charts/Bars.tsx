import type { ReactNode } from "react";
import { Meter } from "../ui/values";

export interface Bar {
  name: string;
  value: number | null | undefined;
  text: ReactNode;
  aside?: string;
  color?: string;
  estimated?: boolean;
  selected?: boolean;
  onClick?: () => void;
}

/** A full bar is `full`, or else the greatest value. */
export function Bars({ bars, full }: { bars: Bar[]; full?: number }) {
  const greatest = full ?? bars.reduce((most, bar) => Math.max(most, bar.value ?? 0), 0);
  return (
    <ol className="bars">
      {bars.map((bar, at) => {
        const cells = (
          <>
            <span className="clip" title={bar.name}>
              {bar.name}
            </span>
            <Meter share={(bar.value ?? 0) / (greatest || 1)} color={bar.color} estimated={bar.estimated} />
            <span className="number">{bar.text}</span>
            {bar.aside != null && <span className="number faint aside">{bar.aside}</span>}
          </>
        );
        return (
          <li key={at}>
            {bar.onClick ? (
              <button type="button" aria-pressed={bar.selected} onClick={bar.onClick}>
                {cells}
              </button>
            ) : (
              <div>{cells}</div>
            )}
          </li>
        );
      })}
    </ol>
  );
}
