/** Numbers that say how far to trust them: measured, estimated, or missing with a reason. */

import type { Schemas } from "../api/client";
import { categoryColor } from "../lib/colors";
import { costParts, interval, joined, plural, short } from "../lib/format";

export function Missing({ reason, text = "—" }: { reason: string | null | undefined; text?: string }) {
  const why = reason ?? "The capture does not hold this.";
  return (
    <span className={text === "—" ? "missing dash" : "missing"} title={why} aria-label={`No value: ${why}`}>
      {text}
    </span>
  );
}

export const BELOW_ZERO =
  "Below zero: the pass is slower without it, usually because it hides later draws, or else this is noise.";

interface CostProps {
  value: number | null | undefined;
  /** Clocks, where a capture has no times. */
  inClocks?: boolean;
  estimated?: boolean;
  reason?: string | null;
}

export function Cost({ value, inClocks, estimated, reason }: CostProps) {
  if (value == null) return <Missing reason={reason} />;
  const [figure, unit] = inClocks ? [short(value), "clk"] : costParts(value);
  const title = reason ?? (estimated ? "Estimated, not measured" : value < 0 ? BELOW_ZERO : undefined);
  return (
    <span className={estimated ? "number time estimated" : "number time"} title={title}>
      {estimated && "≈ "}
      {figure} <span className="unit">{unit}</span>
    </span>
  );
}

type Timed = Pick<Schemas["PassRow"], "gpu_ns" | "gpu_ns_low" | "gpu_ns_high" | "method">;

/** A measured time without an interval must not pass for an exact one. */
export function intervalText(
  { gpu_ns, gpu_ns_low: low, gpu_ns_high: high, method }: Timed,
  samples?: number | null,
) {
  const taken = !!samples && plural(samples, "sample");
  if (low != null && high != null) return joined(interval(low, high), taken);
  if (gpu_ns == null || method === "estimated") return undefined;
  return method === "imported"
    ? "unknown: the imported file has none"
    : `unknown: ${taken ? `only ${taken}` : "too few samples"}`;
}

export function Meter({ share, color, estimated }: { share: number; color?: string; estimated?: boolean }) {
  return (
    <span className={estimated ? "meter grow estimated" : "meter grow"} style={{ color }}>
      <span style={{ width: `${Math.max(0, Math.min(1, share)) * 100}%` }} />
    </span>
  );
}

export function Swatch({ color }: { color: string }) {
  return <span className="swatch" style={{ background: color }} />;
}

export function Category({ name }: { name: string | null | undefined }) {
  return (
    <span className="row">
      <Swatch color={categoryColor(name)} />
      <span className="clip">{name ?? "Unlabelled"}</span>
    </span>
  );
}

/** The frame's time or, where it has none, what its draws add up to. */
export function FrameCost({ snapshot }: { snapshot: Schemas["SnapshotSummary"] }) {
  const { gpu_ns: ns, frame_cost: sum, reason } = snapshot;
  const inClocks = ns == null && snapshot.cost_unit === "clocks";
  const isRough = snapshot.is_rough && (ns == null || snapshot.cost_unit === "ns");
  return <Cost value={ns ?? sum} inClocks={inClocks} estimated={isRough} reason={reason} />;
}
