import type { Draw } from "../../api/frame";
import { pictureUrl } from "../../api/pictures";
import { count, interval, joined, percent, words } from "../../lib/format";
import { FindingSection } from "../../ui/finding";
import { Facts, Section } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { BELOW_ZERO, Cost, intervalText, Meter } from "../../ui/values";
import type { DrawProps } from "./DrawPane";
import { HeatMap } from "./HeatMap";
import { Method } from "./Method";
import { Preview } from "./Preview";

const EXPERIMENTS: Record<string, [string, string]> = {
  remove: ["Left out", "the whole cost"],
  scissor: ["1×1 scissor", "all per-pixel work"],
  flat_shader: ["Flat shader", "shading"],
  one_texel: ["One texel", "texture traffic"],
  replace: ["Your shader", "the edit"],
};

export function Summary({ snapshot, draw }: DrawProps) {
  const { findings, notes, time_samples: samples } = draw;
  return (
    <div className="scroll">
      {findings.map((finding) => (
        <FindingSection key={finding.rank} finding={finding} />
      ))}
      <div className="illustrated">
        <Section title="Time">
          <Facts
            facts={[
              [
                "GPU time",
                draw.gpu_ns == null ? (
                  "Not measured"
                ) : (
                  <Cost value={draw.gpu_ns} estimated={draw.method === "estimated"} />
                ),
              ],
              ["95% interval", words(intervalText(draw, samples) ?? "")],
              ["Method", draw.method && <Method method={draw.method} />],
              [draw.gpu_ns == null ? "Reason" : "Keep in mind", words(draw.reason ?? "")],
              ["Clocks", draw.clocks != null && count(draw.clocks)],
            ]}
          />
          {(draw.gpu_ns ?? 0) < 0 && !draw.reason && <Notice>{BELOW_ZERO}</Notice>}
          {notes.map((note, at) => (
            <Notice key={at}>{words(note)}</Notice>
          ))}
        </Section>
        {draw.has_coverage && (
          <Preview
            name="Covered pixels"
            src={pictureUrl("coverage", snapshot, { api_id: draw.api_id })}
            params={{ tab: "pixels", picture: null }}
          />
        )}
      </div>
      <Section title="Experiments" note="What the pass saves with one thing taken away">
        <Experiments experiments={draw.experiments} />
      </Section>
      <Section title="Metrics" note="Against the frame's median draw">
        <HeatMap draw={draw} />
      </Section>
    </div>
  );
}

function Experiments({ experiments }: { experiments: Draw["experiments"] }) {
  if (!experiments.length)
    return (
      <p className="faint">None was run on this draw. They are run on a recorded frame's costliest draws.</p>
    );
  const greatest = Math.max(1, ...experiments.map((it) => it.saving_ns ?? 0));
  return (
    <table>
      <thead hidden={experiments.every((it) => it.saving_ns == null)}>
        <tr>
          <th>Change</th>
          <th />
          <th className="number">Saves</th>
          <th className="number">95% interval</th>
        </tr>
      </thead>
      <tbody>
        {experiments.map((it, at) => {
          const [name, shows] = EXPERIMENTS[it.kind] ?? [words(it.kind)];
          const changed =
            it.pixels && it.changed_pixels != null
              ? `${percent(it.changed_pixels / it.pixels)} of pixels change`
              : null;
          return (
            <tr key={at}>
              <td>
                {name} <span className="faint">· {joined(shows, changed)}</span>{" "}
                {it.api_ids.length > 1 && (
                  <span
                    className="badge accent"
                    title="The saving is theirs together, not this draw's alone."
                  >
                    Group of {count(it.api_ids.length)} draws
                  </span>
                )}{" "}
                {it.changes_other_draws && (
                  <span
                    className="badge warning"
                    title="Other draws passed a different number of samples, so the saving includes their change."
                  >
                    Affects others
                  </span>
                )}
              </td>
              {it.saving_ns == null ? (
                <td colSpan={3} className="faint">
                  Not run: {it.reason}
                </td>
              ) : (
                <>
                  <td style={{ width: "20%" }}>
                    <Meter share={it.saving_ns / greatest} color="var(--good)" />
                  </td>
                  <td className="number">
                    <Cost
                      value={it.saving_ns}
                      reason={it.saving_ns < 0 ? "The pass is slower with this change." : null}
                    />
                  </td>
                  <td className="number faint">
                    {it.saving_ns_low != null && it.saving_ns_high != null
                      ? interval(it.saving_ns_low, it.saving_ns_high)
                      : "too few samples"}
                  </td>
                </>
              )}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
