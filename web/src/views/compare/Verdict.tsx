import type { Schemas } from "../../api/client";
import { words } from "../../lib/format";

const TONES = { slower: "error", faster: "good", within_noise: "", unmeasured: "" };

export function Verdict({ cost }: { cost: Schemas["CostChange"] }) {
  return <span className={`badge ${TONES[cost.verdict]}`}>{words(cost.verdict)}</span>;
}
