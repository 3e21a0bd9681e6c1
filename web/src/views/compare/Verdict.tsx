import type { Schemas } from "../../api/client";
import { words } from "../../lib/format";

const TONES = { slower: "error", faster: "good", within_noise: "", unmeasured: "" };

/** Of the frame. A larger change that the noise could explain is not known to be small. */
const SLIGHT = 0.02;

export function Verdict({ cost: { verdict, share } }: { cost: Schemas["CostChange"] }) {
  const isOpen = verdict === "within_noise" && Math.abs(share ?? 0) > SLIGHT;
  return <span className={`badge ${TONES[verdict]}`}>{isOpen ? "Cannot tell" : words(verdict)}</span>;
}
