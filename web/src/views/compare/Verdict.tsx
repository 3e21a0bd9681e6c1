import type { Schemas } from "../../api/client";
import { words } from "../../lib/format";

const TONES = { slower: "error", faster: "good", within_noise: "", unmeasured: "" };

/** Of the frame. A larger change that the noise could explain is not known to be small. */
const SLIGHT = 0.02;

/** `asMeasured` is the share before drift was taken out: that it was the machine's is only assumed. */
export function Verdict({
  cost: { verdict, share },
  asMeasured = 0,
}: {
  cost: Schemas["CostChange"];
  asMeasured?: number;
}) {
  const isOpen = verdict === "within_noise" && [share ?? 0, asMeasured].some((it) => Math.abs(it) > SLIGHT);
  return <span className={`badge ${TONES[verdict]}`}>{isOpen ? "Cannot tell" : words(verdict)}</span>;
}
