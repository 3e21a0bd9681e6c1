import { useMemo, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useDraws, useGroups, usePasses, useShaderPipelines } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { type Bar, Bars } from "../../charts/Bars";
import { categoryColor } from "../../lib/colors";
import { CostSum, costsOf, isEstimated, textAt } from "../../lib/draws";
import { percent } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { Button } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Cost } from "../../ui/values";

type By = "category" | "pass" | "shader";

const SHOWN_AT_FIRST = 6;
const SHOWN_AT_MOST = 100;

/** For each category or shader, its draws' sum, which knows how much of it is estimated. */
function useSums(snapshot: Snapshot, by: By) {
  const draws = useDraws(snapshot.id).data;
  const pipelines = useShaderPipelines(snapshot.id, by === "shader").data;
  return useMemo(() => {
    const sums = new Map<unknown, CostSum>();
    if (!draws || by === "pass" || (by === "shader" && !pipelines)) return sums;
    const shadersOf = new Map<number | null | undefined, unknown[]>();
    pipelines?.forEach((ids, shader) =>
      ids.forEach((id) => shadersOf.set(id, [...(shadersOf.get(id) ?? []), shader])),
    );
    costsOf(snapshot)
      .of(draws)
      .forEach((cost, draw) => {
        const keys =
          by === "category" ? [textAt(draws.category, draw)] : shadersOf.get(draws.pipeline_id[draw]);
        for (const key of keys ?? []) {
          if (!sums.has(key)) sums.set(key, new CostSum());
          sums.get(key)?.add(cost, isEstimated(draws, draw));
        }
      });
    return sums;
  }, [snapshot, by, draws, pipelines]);
}

export function Breakdown({ snapshot, by }: { snapshot: Snapshot; by: By }) {
  const [showsMore, setShowsMore] = useState(false);
  const costs = costsOf(snapshot);
  const sums = useSums(snapshot, by);
  const groups = useGroups(snapshot.id, by, SHOWN_AT_MOST);
  const passes = usePasses(snapshot.id);

  function bar(
    key: string | number | null,
    name: string,
    value: number | null,
    share: number | null,
    estimated?: boolean,
    reason?: string | null,
  ): Bar {
    return {
      name,
      value,
      estimated,
      text: <Cost value={value} inClocks={costs.inClocks} estimated={estimated} reason={reason} />,
      aside: share == null ? "" : percent(share),
      color: by === "category" ? categoryColor(name) : undefined,
      onClick: () => navigate(explorerUrl(snapshot.id, { [by]: key })),
    };
  }

  // A pass is timed whole, which is better than the sum of its draws.
  const bars =
    by === "pass"
      ? passes.data
          ?.toSorted((a, b) => (costs.of(b) ?? -1) - (costs.of(a) ?? -1))
          .slice(0, SHOWN_AT_MOST)
          .map((it) => bar(it.pass_id, it.name, costs.of(it), it.share, it.is_rough, it.reason))
      : groups.data?.map((it) => {
          const key = by === "category" ? it.name : it.group_id;
          return bar(
            key,
            it.name ?? (key == null ? `No ${by}` : `Shader ${key}`),
            costs.of(it),
            it.share,
            it.is_rough,
            sums.get(key)?.caveat,
          );
        });
  return (
    <Panel title={`Cost by ${by}`} note={by === "shader" && "A draw counts for each of its shaders"}>
      <Loaded<unknown> query={by === "pass" ? passes : groups}>
        {() =>
          bars?.length ? (
            <>
              <Bars bars={bars.slice(0, showsMore ? undefined : SHOWN_AT_FIRST)} />
              {bars.length > SHOWN_AT_FIRST && (
                <div className="more">
                  <Button tone="quiet" onClick={() => setShowsMore(!showsMore)}>
                    {showsMore ? "Show fewer" : `Show ${bars.length - SHOWN_AT_FIRST} more`}
                  </Button>
                </div>
              )}
            </>
          ) : (
            <Empty title="Nothing to add up" />
          )
        }
      </Loaded>
    </Panel>
  );
}
