import { ImageOff } from "lucide-react";
import type { Schemas } from "../../api/client";
import { useDraws, useFindings, usePass } from "../../api/frame";
import { pictureUrl } from "../../api/pictures";
import type { Snapshot } from "../../api/snapshots";
import { CostSum, costsOf, isEstimated, passName } from "../../lib/draws";
import { count, joined, percent, plural, size, words } from "../../lib/format";
import { setParams, useChoice } from "../../lib/url";
import { Tabs } from "../../ui/controls";
import { FindingSection } from "../../ui/finding";
import { Facts, Section } from "../../ui/layout";
import { Empty, Loaded, Notice } from "../../ui/states";
import { Cost, intervalText } from "../../ui/values";
import { channelsFor, SWIZZLES } from "./channels";
import { Method } from "./Method";
import { Overdraw } from "./Overdraw";
import { PaneHead } from "./PaneHead";
import { Preview } from "./Preview";
import { Attachments, operations } from "./Targets";

const TABS = ["summary", "targets", "overdraw"] as const;

const drawOf = (finding: Schemas["FindingRow"]) => finding.api_id ?? finding.api_ids[0];

/** Stands in for the draw while the table is narrowed to a pass and nothing is selected. */
export function PassPane({ snapshot, passId }: { snapshot: Snapshot; passId: number }) {
  const [tab, chooseTab] = useChoice("tab", TABS, "summary");
  const findings = useFindings(snapshot.id).data?.filter((it) => it.pass_id === passId) ?? [];
  const ofDraws = findings.filter((it) => drawOf(it) != null);
  const costs = costsOf(snapshot);
  const overdrawUrl = pictureUrl("overdraw", snapshot, { pass_id: passId });
  return (
    <Loaded query={usePass(snapshot.id, passId)}>
      {(pass) => (
        <>
          <PaneHead
            name={passName(pass)}
            share={pass.share}
            cost={
              <Cost
                value={costs.of(pass)}
                inClocks={costs.inClocks}
                estimated={pass.method === "estimated"}
                reason={pass.reason}
              />
            }
          >
            {joined(
              `${words(pass.kind)} pass`,
              size(pass.width, pass.height),
              plural(pass.draw_count, "draw"),
            )}
          </PaneHead>
          <Tabs label="About the pass" choices={TABS} value={tab} onChange={chooseTab} />
          {tab === "targets" ? (
            <Attachments snapshot={snapshot} pass={passId} of={pass} />
          ) : tab === "overdraw" ? (
            pass.overdraw ? (
              <Overdraw src={overdrawUrl} alt="Pass overdraw" />
            ) : (
              <Empty icon={ImageOff} title="Not captured">
                Pixels are counted for the costliest passes of a recorded frame. An import has none.
              </Empty>
            )
          ) : (
            <div className="scroll">
              {findings
                .filter((it) => drawOf(it) == null)
                .map((finding) => (
                  <FindingSection key={finding.rank} finding={finding} />
                ))}
              <div className="illustrated">
                <Section title="Time">
                  <Facts
                    facts={[
                      ["95% interval", words(intervalText(pass) ?? "")],
                      ["Method", pass.method && <Method method={pass.method} />],
                      [
                        "Sum of its draws",
                        pass.draw_count > 0 && <DrawSum snapshot={snapshot} passId={passId} />,
                      ],
                      ["With no draws", pass.overhead_ns != null && <Cost value={pass.overhead_ns} />],
                      [pass.gpu_ns == null ? "Reason" : "Keep in mind", pass.reason],
                    ]}
                  />
                  {pass.notes.map((note, at) => (
                    <Notice key={at}>{words(note)}</Notice>
                  ))}
                </Section>
                {pass.outputs.some(Boolean) && (
                  <Preview
                    name="As the pass left it"
                    src={pictureUrl("pass", snapshot, {
                      pass_id: passId,
                      attachment: pass.outputs.findIndex(Boolean),
                      channels:
                        SWIZZLES[channelsFor(pass.attachments[pass.outputs.findIndex(Boolean)]?.format)],
                      max_side: 640,
                    })}
                    params={{ tab: "targets", image: null }}
                  />
                )}
              </div>
              {ofDraws.length > 0 && (
                <Section title="Findings in its draws">
                  {ofDraws.map((it) => (
                    <button
                      key={it.rank}
                      type="button"
                      className="row"
                      onClick={() => setParams({ draw: drawOf(it) })}
                    >
                      <span className="link clip">{it.subject}</span>
                      <span className="soft clip grow">{it.title}</span>
                      {it.saving_ns != null && (
                        <Cost value={it.saving_ns} estimated={it.evidence !== "experiment"} />
                      )}
                    </button>
                  ))}
                </Section>
              )}
              {pass.overdraw && (
                <div className="illustrated">
                  <Section title="Overdraw">
                    <Facts
                      facts={[
                        ["Fragments", count(pass.overdraw.fragments)],
                        ["Pixels covered", percent(pass.overdraw.covered_pixels / pass.overdraw.pixels)],
                        [
                          "In a covered pixel",
                          pass.overdraw.covered_pixels > 0 &&
                            `${(pass.overdraw.fragments / pass.overdraw.covered_pixels).toFixed(2)} on average, ${pass.overdraw.most_in_a_pixel} at most`,
                        ],
                      ]}
                    />
                  </Section>
                  <Preview name="Fragments in each pixel" src={overdrawUrl} params={{ tab: "overdraw" }} />
                </div>
              )}
              {pass.attachments.length > 0 && (
                <Section title="Attachments">
                  <Facts
                    facts={pass.attachments.map((it) => [
                      it.name ?? `${it.role} ${it.index}`,
                      joined(it.format, size(it.width, it.height), operations(it.load, it.store)),
                    ])}
                  />
                </Section>
              )}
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

function DrawSum({ snapshot, passId }: { snapshot: Snapshot; passId: number }) {
  const draws = useDraws(snapshot.id).data;
  if (!draws) return null;
  const [costs, sum] = [costsOf(snapshot), new CostSum()];
  costs
    .of(draws)
    .forEach((cost, draw) => draws.pass_id[draw] === passId && sum.add(cost, isEstimated(draws, draw)));
  return (
    <>
      <Cost value={sum.value} inClocks={costs.inClocks} estimated={sum.isRough} reason={sum.caveat} />
      {!costs.inClocks && <span className="faint"> · each is timed apart, so they need not add up</span>}
    </>
  );
}
