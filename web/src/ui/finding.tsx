/** The parts of a finding that both the overview and a draw show. */

import { FlaskConical, Gauge, Lightbulb } from "lucide-react";
import type { Schemas } from "../api/client";
import { interval, percent, unbroken, words } from "../lib/format";
import { Cost, Missing } from "./values";

type Finding = Schemas["FindingRow"];

export function Evidence({ evidence }: { evidence: string }) {
  if (evidence === "experiment")
    return (
      <span className="badge good" title="The pass was timed with this taken away.">
        <FlaskConical />
        Experiment
      </span>
    );
  if (evidence === "counters")
    return (
      <span className="badge accent" title="Read from the GPU's counters.">
        <Gauge />
        Counters
      </span>
    );
  return (
    <span className="badge" title="A rule of thumb that no measurement backs.">
      <Lightbulb />
      {words(evidence)}
    </span>
  );
}

export function Saving({ finding }: { finding: Finding }) {
  const { saving_ns: ns, saving_ns_low: low, saving_ns_high: high, saving_share: share, reason } = finding;
  const estimated = finding.evidence !== "experiment";
  if (ns == null && share == null)
    return (
      <div className="saving number">
        <Missing text="Not measured" reason={reason} />
      </div>
    );
  return (
    <div className="saving number">
      <div className={estimated ? "amount" : "amount good"}>
        <span className="caption">Saves </span>
        {ns != null ? (
          <Cost value={ns} estimated={estimated} reason={reason} />
        ) : (
          <span className="time estimated" title={reason ?? undefined}>
            ≈ {percent(share ?? 0)}
          </span>
        )}
      </div>
      {share != null && <div className="soft">{ns != null && percent(share)} of the frame</div>}
      {low != null && high != null && (
        <div className="caption" title="95% interval">
          {interval(low, high)}
        </div>
      )}
    </div>
  );
}

export function FindingSection({ finding }: { finding: Finding }) {
  return (
    <section className="section" aria-label="Finding">
      <div className="finding-text">
        <div className="stack tight grow">
          <div className="row wrapping">
            <h3 className="wrap">{finding.title}</h3>
            <Evidence evidence={finding.evidence} />
          </div>
          {finding.api_ids.length > 1 && <p className="wrap">Taken together: {finding.subject}</p>}
          <p className="soft wrap">{unbroken(finding.explanation)}</p>
          <p className="wrap">{finding.advice}</p>
        </div>
        <Saving finding={finding} />
      </div>
    </section>
  );
}
