import { useMemo } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useDraws } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { Bars } from "../../charts/Bars";
import { categoryColor } from "../../lib/colors";
import { costsOf, type Draws, isEstimated, textAt, titleOf } from "../../lib/draws";
import { percent } from "../../lib/format";
import { allDraws, sorted } from "../../lib/sorting";
import { explorerUrl } from "../../lib/url";
import { Panel } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Cost } from "../../ui/values";

const SHOWN = 5;

/** A costly draw need not have a finding, so this leads to it either way. */
export function CostliestDraws({ snapshot }: { snapshot: Snapshot }) {
  return (
    <Panel
      title="Costliest draws"
      tools={
        <Link className="button quiet" href={explorerUrl(snapshot.id)}>
          All draws
        </Link>
      }
    >
      <Loaded query={useDraws(snapshot.id)}>
        {(draws) => <Ranking snapshot={snapshot} draws={draws} />}
      </Loaded>
    </Panel>
  );
}

function Ranking({ snapshot, draws }: { snapshot: Snapshot; draws: Draws }) {
  const costs = costsOf(snapshot);
  const values = costs.of(draws);
  const top = useMemo(() => [...sorted(allDraws(values.length), values, true).slice(0, SHOWN)], [values]);
  const bars = top.flatMap((draw) => {
    const [value, estimated] = [values[draw], !costs.inClocks && isEstimated(draws, draw)];
    if (value == null) return [];
    return {
      name: titleOf(draws, draw),
      value,
      estimated,
      color: categoryColor(textAt(draws.category, draw)),
      text: <Cost value={value} inClocks={costs.inClocks} estimated={estimated} />,
      aside: costs.total ? percent(value / costs.total) : "",
      onClick: () => navigate(explorerUrl(snapshot.id, { draw: draws.api_id[draw] })),
    };
  });
  return bars.length ? <Bars bars={bars} /> : <Empty title="No draw was measured" />;
}
