import { ChartNoAxesGantt, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useMemo, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useDraws, usePasses } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import type { Window } from "../../charts/paintTimeline";
import { Timeline, zoomed } from "../../charts/Timeline";
import { costsOf } from "../../lib/draws";
import { words } from "../../lib/format";
import { setParams, useNumberParam } from "../../lib/url";
import { IconButton } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Empty, Loaded, slowest } from "../../ui/states";
import { lanesOf } from "./lanes";

/** Browsers limit how often the URL may change. */
const SETTLE_MS = 200;

export function FrameTimeline({ snapshot }: { snapshot: Snapshot }) {
  const [draws, passes] = [useDraws(snapshot.id), usePasses(snapshot.id)];
  const costs = useMemo(() => costsOf(snapshot), [snapshot]);
  const { lanes, total } = useMemo(
    () =>
      draws.data && passes.data
        ? lanesOf(snapshot.id, draws.data, passes.data, costs)
        : { lanes: [], total: 0 },
    [snapshot.id, draws.data, passes.data, costs],
  );

  const [start = 0, length] = [useNumberParam("from"), useNumberParam("span")];
  const [moved, setView] = useState<Window>();
  const view = useMemo(
    () => moved ?? zoomed({ start, length: length ?? total }, total, 1),
    [moved, start, length, total],
  );
  useEffect(() => {
    if (!moved) return;
    const params =
      moved.length < total
        ? { from: Math.round(moved.start), span: Math.ceil(moved.length) }
        : { from: null, span: null };
    const timer = setTimeout(() => {
      setParams(params, true);
      setView((now) => (now === moved ? undefined : now));
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [moved, total]);

  const zoom = (factor: number) => () => setView(zoomed(view, total, factor));
  const tools = total > 0 && (
    <div>
      <IconButton icon={ZoomOut} label="Zoom out" onClick={zoom(0.5)} />
      <IconButton icon={ZoomIn} label="Zoom in" onClick={zoom(2)} />
      <IconButton icon={Maximize} label="Whole frame" onClick={() => setView({ start: 0, length: total })} />
    </div>
  );
  return (
    <Panel
      title="Timeline"
      note="In order, as wide as their cost. Hatched is estimated. Ctrl and the wheel zoom."
      tools={tools}
    >
      <Loaded query={slowest(passes, draws)}>
        {() =>
          total > 0 ? (
            <Timeline
              lanes={lanes}
              total={total}
              view={view}
              text={costs.text}
              onView={setView}
              onOpen={(span) => navigate(span.url())}
            />
          ) : (
            <Empty icon={ChartNoAxesGantt} title="Nothing was timed">
              {words(snapshot.reason ?? "")}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}
