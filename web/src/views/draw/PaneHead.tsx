import type { ReactNode } from "react";
import { percent } from "../../lib/format";

interface Props {
  name: string;
  /** Shown when the name is pointed at. */
  fullName?: string;
  cost: ReactNode;
  share: number | null | undefined;
  children: ReactNode;
}

/** What a draw or a pass is, and what it costs. */
export function PaneHead({ name, fullName = name, cost, share, children }: Props) {
  return (
    <header className="draw-head">
      <div className="grow stack tight">
        <h1 className="clip" title={fullName}>
          {name}
        </h1>
        <p className="faint clip">{children}</p>
      </div>
      <div className="number">
        <div className="figure">{cost}</div>
        {share != null && <div className="faint">{percent(share)} of the frame</div>}
      </div>
    </header>
  );
}
