import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import { pictureUrl } from "../../api/pictures";
import type { Snapshot } from "../../api/snapshots";
import { count, duration, joined, percent, plural, words } from "../../lib/format";
import { overviewUrl, useChoice, useParam } from "../../lib/url";
import { Segments } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Loaded, Notice } from "../../ui/states";
import { Cost } from "../../ui/values";
import { Picture } from "../../viewers/Picture";
import { type Comparison as Compared, signed, signedPercent, span, useComparison } from "./api";
import { Change } from "./Change";
import { rowsOf, type Level } from "./rows";
import { Verdict } from "./Verdict";
import { Waterfall } from "./Waterfall";

const LEVELS: Level[] = ["draws", "passes"];

export function Comparison({ base, next, snapshots }: { base: string; next: string; snapshots: Snapshot[] }) {
  return (
    <Loaded query={useComparison(base, next)}>{(it) => <Shown compared={it} snapshots={snapshots} />}</Loaded>
  );
}

function Shown({ compared, snapshots }: { compared: Compared; snapshots: Snapshot[] }) {
  const { counts, frame, unit, noise } = compared;
  const [level, setLevel] = useChoice("by", LEVELS, compared.spike ? "passes" : "draws");
  const rows = rowsOf(compared, level);
  const key = useParam("row");
  const chosen = rows.find((row) => row.key === key) ?? rows[0];
  const last = (side: Compared["base"]) => snapshots.find((it) => it.id === side.at(-1)?.snapshot_id);
  const sides = [last(compared.base), last(compared.new)] as const;
  const total = (value: number | null | undefined, side: Compared["base"]) => {
    const isRough = snapshots.some((it) => it.is_rough && side.some((own) => own.snapshot_id === it.id));
    return <Cost value={value} inClocks={unit === "clocks"} estimated={isRough} />;
  };
  return (
    <>
      {compared.obstacles.map((text) => (
        <Notice key={text} tone="warning">
          These costs do not compare fairly: {text}
        </Notice>
      ))}
      <div className="compare-frames">
        <Side title="Base" snapshot={sides[0]} of={[compared.base.length, noise.base_runs]}>
          {total(frame.base, compared.base)}
        </Side>
        <section className="panel compare-total" aria-label="The frame's change">
          <Total compared={compared} />
        </section>
        <Side title="New" snapshot={sides[1]} of={[compared.new.length, noise.new_runs]}>
          {total(frame.new, compared.new)}
        </Side>
      </div>
      {compared.spike && <Spike spike={compared.spike} />}
      <div className="compare-columns">
        <Panel
          title="What got slower and faster"
          note={joined(
            `${plural(counts.paired, "draw")} paired`,
            ...(["changed", "moved", "added", "removed"] as const).map(
              (name) => counts[name] > 0 && `${count(counts[name])} ${name}`,
            ),
          )}
          tools={<Segments label="Compare by" choices={LEVELS} value={level} onChange={setLevel} />}
        >
          <Waterfall compared={compared} rows={rows} chosen={chosen} level={level} />
        </Panel>
        {chosen && <Change compared={compared} row={chosen} sides={sides} />}
      </div>
      {compared.notes.map((note) => (
        <Notice key={note}>{words(note)}</Notice>
      ))}
    </>
  );
}

/** Where drift was taken out, the headline is the change between the two times beside it. */
function Total({ compared: { frame, unit, drift } }: { compared: Compared }) {
  const { base, new: next, delta } = frame;
  if (delta == null || base == null || next == null)
    return (
      <>
        <Verdict cost={frame} />
        <span className="soft">{words(frame.reason ?? "")}</span>
      </>
    );
  const share = signedPercent(frame.share ?? 0);
  // Two sums that hold different draws cannot be set against each other.
  if (frame.gap || frame.reason || drift == null || Math.abs(drift) < 0.005)
    return (
      <>
        <Verdict cost={frame} />
        <strong className={`number ${frame.verdict}`}>{share}</strong>
        <span className="number">{signed(delta, unit)}</span>
        <span className="faint number">{span(frame, unit)}</span>
        {frame.reason && <span className="soft">{words(frame.reason)}</span>}
      </>
    );
  return (
    <>
      <strong className="number">{signedPercent(next / base - 1)}</strong>
      <span className="number">{signed(next - base, unit)} as measured</span>
      <span className="soft">
        Work in which no change was found took {percent(Math.abs(drift))} {drift > 0 ? "longer" : "less"}. If
        that was the machine, the build’s own change is:
      </span>
      <span className={`number ${frame.verdict}`}>
        {share} ({signed(delta, unit)})
      </span>
      <span className="faint number">{span(frame, unit)}</span>
      <Verdict cost={frame} asMeasured={next / base - 1} />
    </>
  );
}

function Side({
  title,
  snapshot,
  of: [captures, runs],
  children,
}: {
  title: string;
  snapshot: Snapshot | undefined;
  of: [captures: number, runs: number];
  children: ReactNode;
}) {
  const src = snapshot?.screenshot
    ? pictureUrl("screenshot", snapshot, { max_side: 1024, rotate: snapshot.rotation })
    : undefined;
  const name = snapshot && <Link href={overviewUrl(snapshot.id)}>{snapshot.name}</Link>;
  return (
    <Panel
      title={title}
      note={
        <>
          {name} · {plural(captures, "capture")} from {plural(runs, "run")}
        </>
      }
      tools={children}
    >
      <Picture src={src} alt={`${title} screenshot`} className={src ? "compare-picture" : "compare-blank"} />
    </Panel>
  );
}

function Spike({ spike }: { spike: Schemas["SpikeAccount"] }) {
  return (
    <Panel
      title="What made the spike"
      note={`Frame ${spike.frame_number} took ${duration(spike.ns)}, where a normal one takes ${duration(spike.normal_ns)}`}
    >
      <table>
        <tbody>
          {spike.causes.map((cause, at) => (
            <tr key={at}>
              <td className="number slower">+{duration(cause.ns)}</td>
              <td className="compare-wide">{words(cause.text)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Panel>
  );
}
