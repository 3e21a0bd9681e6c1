import { useFindings, usePass } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { costsOf, passName } from "../../lib/draws";
import { interval, joined, percent, plural, size, words } from "../../lib/format";
import { useChoice } from "../../lib/url";
import { Tabs } from "../../ui/controls";
import { FindingSection } from "../../ui/finding";
import { Facts, Section } from "../../ui/layout";
import { Loaded, Notice } from "../../ui/states";
import { Cost } from "../../ui/values";
import { Attachments } from "./Targets";

const TABS = ["summary", "targets"] as const;

/** Stands in for the draw while the table is narrowed to a pass and nothing is selected. */
export function PassPane({ snapshot, passId }: { snapshot: Snapshot; passId: number }) {
  const [tab, chooseTab] = useChoice("tab", TABS, "summary");
  const findings = useFindings(snapshot.id).data?.filter((it) => it.pass_id === passId);
  const costs = costsOf(snapshot);
  return (
    <Loaded query={usePass(snapshot.id, passId)}>
      {(pass) => (
        <>
          <header className="draw-head">
            <div className="grow stack tight">
              <h1 className="clip">{passName(pass)}</h1>
              <p className="faint clip">
                {joined(
                  `${words(pass.kind)} pass`,
                  size(pass.width, pass.height),
                  plural(pass.draw_count, "draw"),
                )}
              </p>
            </div>
            <div className="number">
              <div className="figure">
                <Cost
                  value={costs.of(pass)}
                  inClocks={costs.inClocks}
                  estimated={pass.method === "estimated"}
                  reason={pass.reason}
                />
              </div>
              <div className="faint">
                {pass.share == null ? "not measured" : `${percent(pass.share)} of the frame`}
              </div>
            </div>
          </header>
          <Tabs label="About the pass" choices={TABS} value={tab} onChange={chooseTab} />
          {tab === "targets" ? (
            <Attachments snapshot={snapshot} pass={passId} of={pass} />
          ) : (
            <div className="scroll">
              <Section title="Time">
                <Facts
                  facts={[
                    [
                      "95% interval",
                      pass.gpu_ns_low != null &&
                        pass.gpu_ns_high != null &&
                        interval(pass.gpu_ns_low, pass.gpu_ns_high),
                    ],
                    ["Method", pass.method && words(pass.method)],
                    ["With no draws", pass.overhead_ns != null && <Cost value={pass.overhead_ns} />],
                    [pass.gpu_ns == null ? "Reason" : "Keep in mind", pass.reason],
                  ]}
                />
                {pass.notes.map((note, at) => (
                  <Notice key={at}>{words(note)}</Notice>
                ))}
              </Section>
              {findings?.map((finding) => (
                <FindingSection key={finding.rank} finding={finding} />
              ))}
              {pass.transfers.length > 0 && (
                <Section title="Transfers">
                  <table>
                    <tbody>
                      {pass.transfers.map(({ call, gpu_ns, reason }, at) => (
                        <tr key={at}>
                          <td>
                            <pre>
                              {call.name} <span className="faint">{call.parameters}</span>
                            </pre>
                          </td>
                          <td className="number">
                            <Cost value={gpu_ns} reason={reason} />
                          </td>
                        </tr>
                      ))}
                    </tbody>
                  </table>
                </Section>
              )}
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
