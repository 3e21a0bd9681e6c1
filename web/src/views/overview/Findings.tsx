import { SearchX } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import { useExperimentCounts, useFindings } from "../../api/frame";
import { pictureUrl } from "../../api/pictures";
import type { Snapshot } from "../../api/snapshots";
import { count, unbroken, words } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { Evidence, Saving } from "../../ui/finding";
import { Panel } from "../../ui/layout";
import { Empty, Loaded, Notice } from "../../ui/states";
import { Picture } from "../../viewers/Picture";

function target(
  snapshot: number,
  { rank, api_id: draw, api_ids: all, pass_id: pass }: Schemas["FindingRow"],
) {
  if (all.length > 1) return explorerUrl(snapshot, { finding: rank, draw: draw ?? all[0] });
  const only = draw ?? all[0];
  return explorerUrl(snapshot, only == null ? { pass } : { draw: only });
}

export function Findings({ snapshot }: { snapshot: Snapshot }) {
  return (
    <Panel title="Findings" note="Ranked by what a fix would save. Savings do not add up.">
      <Untested snapshot={snapshot.id} />
      <Loaded query={useFindings(snapshot.id)}>
        {(findings) =>
          findings.length ? (
            <ol className="findings">
              {findings.map((finding) => (
                <li key={finding.rank}>
                  <Link className="finding" href={target(snapshot.id, finding)}>
                    <span className="number faint">{finding.rank}</span>
                    <Picture src={pictureUrl("finding_thumbnail", snapshot, { rank: finding.rank })} alt="" />
                    <div className="finding-text">
                      <div className="stack tight grow">
                        <div className="row">
                          <h3 className="clip">{finding.title}</h3>
                          <Evidence evidence={finding.evidence} />
                        </div>
                        <p className="clip">
                          {finding.subject} <span className="faint">· {words(finding.cause)}</span>
                        </p>
                        <p className="soft wrap two-lines" title={finding.explanation}>
                          {unbroken(finding.explanation)}
                        </p>
                        <p className="wrap">{finding.advice}</p>
                      </div>
                      <Saving finding={finding} />
                    </div>
                  </Link>
                </li>
              ))}
            </ol>
          ) : (
            <Empty icon={SearchX} title="No findings">
              No cause was established. If many times are estimates, capture again with more time to measure.
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

/** Without this, a list of small findings would pass for all that is wrong with the frame. */
function Untested({ snapshot }: { snapshot: number }) {
  const counts = useExperimentCounts(snapshot).data ?? [];
  const missed = counts.filter((it) => it.reason != null);
  const sum = (rows: typeof counts) => rows.reduce((total, it) => total + it.count, 0);
  // A few never apply, such as one texel for a shader without textures.
  if (sum(missed) <= sum(counts) / 2) return null;
  return (
    <div className="untested">
      <Notice tone="warning">
        Findings may be missing: {count(sum(missed))} of {count(sum(counts))} experiments did not run, mostly
        because {missed[0]?.reason}.
      </Notice>
    </div>
  );
}
