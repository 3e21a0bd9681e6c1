import { ArrowLeftRight, GitCompareArrows } from "lucide-react";
import { type Snapshot, useSnapshots } from "../../api/snapshots";
import { joined, plural } from "../../lib/format";
import { setParams, useParam } from "../../lib/url";
import { Button, Field } from "../../ui/controls";
import { Empty, Loaded } from "../../ui/states";
import { Comparison } from "./Comparison";
import { Trend } from "./Trend";

export function Compare() {
  const [base, next] = [useParam("base"), useParam("new")];
  return (
    <Loaded query={useSnapshots()}>
      {(snapshots) => (
        <div className="scroll">
          <div className="page stack">
            <div className="compare-sides">
              <SideChoice label="Base" name="base" snapshots={snapshots} />
              <Button icon={ArrowLeftRight} onClick={() => setParams({ base: next, new: base, row: null })}>
                Swap the sides
              </Button>
              <SideChoice label="New" name="new" snapshots={snapshots} />
            </div>
            {base && next ? (
              <Comparison base={base} next={next} snapshots={snapshots} />
            ) : (
              <Empty icon={GitCompareArrows} title="Choose two builds">
                See what got slower or faster, and what changed to cause it. Several captures of one name make
                a surer side than one.
              </Empty>
            )}
            <Trend snapshots={snapshots} side={next ?? base} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

/** A side is a list of ids, so that a link keeps its meaning when more is recorded. */
function SideChoice({ label, name, snapshots }: { label: string; name: string; snapshots: Snapshot[] }) {
  const value = useParam(name) ?? "";
  const together = (key: (it: Snapshot) => string) =>
    [...new Set(snapshots.map(key))]
      .map((text) => [text, snapshots.filter((it) => key(it) === text)] as const)
      .filter(([, all]) => all.length > 1)
      .map(([text, all]) => ({
        value: all
          .map((it) => it.id)
          .toReversed()
          .join(","),
        text: joined(text, plural(all.length, "capture")),
      }));
  const groups = {
    "By name": together((it) => it.name),
    "By version": together((it) => `${it.project} ${it.version}`),
    "One capture": snapshots.map((it) => ({
      value: String(it.id),
      text: joined(`${it.id}: ${it.name}`, it.frame_number != null && `frame ${it.frame_number}`),
    })),
  };
  const isListed = Object.values(groups).some((all) => all.some((it) => it.value === value));
  return (
    <Field label={label}>
      <select value={value} onChange={(event) => setParams({ [name]: event.target.value, row: null })}>
        {!isListed && <option value={value}>{value || "Choose…"}</option>}
        {Object.entries(groups)
          .filter(([, all]) => all.length)
          .map(([title, all]) => (
            <optgroup key={title} label={title}>
              {all.map((it) => (
                <option key={it.value} value={it.value}>
                  {it.text}
                </option>
              ))}
            </optgroup>
          ))}
      </select>
    </Field>
  );
}
