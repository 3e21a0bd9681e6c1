import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import type { Snapshot } from "../../api/snapshots";
import { marked, words } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { Facts, Panel, Section } from "../../ui/layout";
import { Notice } from "../../ui/states";
import { Cost } from "../../ui/values";
import { type Comparison, signed, signedPercent, span } from "./api";
import { isEstimated, isRough, type Row } from "./rows";
import { Verdict } from "./Verdict";

const LINE_TONES: Record<string, string> = { "+": "added", "-": "removed", "@": "faint" };

/** One draw or pass: its cost on both sides, the way to each, and what differs. */
export function Change({
  compared: { unit, shader_edits: edits },
  row,
  sides,
}: {
  compared: Comparison;
  row: Row;
  sides: readonly [Snapshot | undefined, Snapshot | undefined];
}) {
  const { cost, differences } = row;
  const side = (at: 0 | 1, value: number | null | undefined) => {
    const [snapshot, place] = [sides[at], row.places[at]];
    if (!snapshot || !place) return <span className="faint">Not there</span>;
    return (
      <span className="row">
        <Cost
          value={value}
          estimated={isEstimated(place) || !!cost.gap?.[at ? "new_draws" : "base_draws"]}
          inClocks={unit === "clocks"}
          reason={value == null ? cost.reason : undefined}
        />
        <Link
          className="link"
          href={explorerUrl(snapshot.id, "draw" in place ? { draw: place.draw } : place)}
        >
          Open {"draw" in place ? `draw ${place.draw}` : `pass ${place.pass}`} in {at ? "new" : "base"}
        </Link>
      </span>
    );
  };
  return (
    <Panel title={row.name} note={row.path !== row.name && row.path} tools={<Verdict cost={cost} />}>
      <Section title="Cost">
        <Facts
          facts={[
            ["Base", side(0, cost.base)],
            ["New", side(1, cost.new)],
            [
              "Difference",
              !cost.gap &&
                cost.base != null &&
                cost.new != null &&
                marked(row.places.some(isEstimated), signed(cost.new - cost.base, unit)),
            ],
            [
              cost.is_of_pass ? "Going by its pass" : "At equal speed",
              cost.delta == null ? words(cost.reason ?? "") : marked(isRough(row), signed(cost.delta, unit)),
            ],
            ["Left out", cost.delta != null && cost.reason],
            ["95% interval", span(cost, unit)],
            ["Of the frame", cost.share != null && signedPercent(cost.share)],
          ]}
        />
      </Section>
      <Section title="What differs">
        {differences.length > 0 ? (
          <Facts
            facts={differences.map((it) => [words(it.kind), it.text.replace(/^(uniforms|texture) /, "")])}
          />
        ) : (
          <span className="soft">{nothingElse(row)}</span>
        )}
        {differences.map(({ shader_edit: at }) => {
          const edit = at == null ? undefined : edits[at];
          return edit && <ShaderEdit key={at} edit={edit} />;
        })}
      </Section>
    </Panel>
  );
}

function nothingElse({ status, key }: Row): string {
  if (status) return `It was ${status}.`;
  return key.startsWith("pass")
    ? "Nothing in the pass itself: see its draws."
    : "Nothing that a capture records.";
}

function ShaderEdit({ edit }: { edit: Schemas["ShaderEdit"] }) {
  if (edit.diff == null)
    return (
      <Notice>
        The {edit.stage} shader has no diff: {edit.reason}
      </Notice>
    );
  return (
    <pre className="shader-edit mono" aria-label={`The edit to the ${edit.stage} shader`} tabIndex={0}>
      {edit.diff
        .trimEnd()
        .split("\n")
        .map((line, at) => (
          <div key={at} className={LINE_TONES[line.charAt(0)]}>
            {line}
          </div>
        ))}
    </pre>
  );
}
