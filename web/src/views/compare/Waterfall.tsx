import { Equal } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { count, marked } from "../../lib/format";
import { setParams } from "../../lib/url";
import { Button } from "../../ui/controls";
import { Empty } from "../../ui/states";
import { Missing } from "../../ui/values";
import { type Comparison, signed, span, type Unit } from "./api";
import { isReal, isRough, type Level, type Row } from "./rows";

const FIRST_ROWS = 14;

interface Step {
  from: number;
  isRough?: boolean;
  cost: Partial<Schemas["CostChange"]>;
}

/** Each bar begins where the one above it ends, and together they make the frame's change. */
export function Waterfall({
  compared,
  rows,
  chosen,
  level,
}: {
  compared: Comparison;
  rows: Row[];
  chosen: Row | undefined;
  level: Level;
}) {
  const [showsAll, setShowsAll] = useState(false);
  if (!rows.length)
    return (
      <Empty icon={Equal} title="Nothing changed">
        None of the {level} differs in what is compared, or in its cost beyond the noise.
      </Empty>
    );
  const { frame, unit } = compared;
  const unlisted = level === "draws" ? compared.unlisted_draws : 0;
  const shown = showsAll ? rows : rows.slice(0, FIRST_ROWS);
  const starts = shown.reduce((all, row, at) => [...all, (all[at] ?? 0) + (row.cost.delta ?? 0)], [0]);
  const steps = shown.map((row, at) => ({ ...row, from: starts[at] ?? 0, isRough: isRough(row) }));
  const sum = starts.at(-1) ?? 0;
  // It has no verdict of its own, and must not pass for noise while it holds real changes.
  const isNoise = !rows.slice(shown.length).some((it) => isReal(it.cost)) && !unlisted;
  const rest: Step = {
    from: sum,
    cost: {
      delta: frame.delta == null ? null : frame.delta - sum,
      verdict: isNoise ? "within_noise" : undefined,
    },
  };
  const total: Step = { from: 0, cost: frame };
  const ends = [...steps, rest, total].flatMap(({ from, cost }) =>
    [0, cost.delta, cost.delta_low, cost.delta_high].map((it) => from + (it ?? 0)),
  );
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const at = (value: number) => (100 * (value - least)) / (most - least || 1);

  return (
    <div className="waterfall">
      {steps.map((step) => (
        <button
          key={step.key}
          type="button"
          aria-current={step.key === chosen?.key}
          title={span(step.cost, unit)}
          onClick={() => setParams({ row: step.key }, true)}
        >
          <span className="row">
            <span className="clip">{step.name}</span>
            <span className="faint">{step.status ?? step.differences[0]?.kind}</span>
          </span>
          <Bar step={step} at={at} unit={unit} />
        </button>
      ))}
      <div title="Costs do not add up exactly: draws overlap and hide each other.">
        <span className="row soft">
          Everything else
          {shown.length < rows.length ? (
            <Button tone="quiet" onClick={() => setShowsAll(true)}>
              Show {count(rows.length - shown.length)} more
            </Button>
          ) : (
            unlisted > 0 && <span className="faint">{count(unlisted)} smaller changes</span>
          )}
        </span>
        <Bar step={rest} at={at} unit={unit} />
      </div>
      <div className="total" title={span(frame, unit)}>
        <span>Frame</span>
        <Bar step={total} at={at} unit={unit} />
      </div>
    </div>
  );
}

/** Hollow within the noise. The line is the 95% interval. */
function Bar({
  step: { from, cost, isRough = false },
  at,
  unit,
}: {
  step: Step;
  at: (value: number) => number;
  unit: Unit;
}) {
  const between = (a: number, b: number) => ({
    left: `${at(from + Math.min(a, b))}%`,
    width: `${Math.abs(at(b) - at(a))}%`,
  });
  return (
    <>
      <span className={`track ${cost.verdict ?? "mixed"}`} aria-hidden>
        <span className="zero" style={{ left: `${at(0)}%` }} />
        {cost.delta != null && <span className="bar" style={between(0, cost.delta)} />}
        {cost.delta_low != null && cost.delta_high != null && (
          <span className="whisker" style={between(cost.delta_low, cost.delta_high)} />
        )}
      </span>
      <span className={`number ${cost.verdict ?? "mixed"}`}>
        {cost.delta == null ? <Missing reason={cost.reason} /> : marked(isRough, signed(cost.delta, unit))}
      </span>
    </>
  );
}
