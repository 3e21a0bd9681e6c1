import { MousePointerClick } from "lucide-react";
import { useDraws, useFindings, usePasses, useShaderPipelines } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { usePreference } from "../../lib/preferences";
import { useNumberParam } from "../../lib/url";
import { Empty, Loaded, slowest } from "../../ui/states";
import { DrawPane } from "../draw/DrawPane";
import { PassPane } from "../draw/PassPane";
import { Divider } from "./Divider";
import { DrawList } from "./DrawList";

export function Explorer({ snapshot }: { snapshot: Snapshot }) {
  const [draws, passes] = [useDraws(snapshot.id), usePasses(snapshot.id)];
  const [apiId, passId] = [useNumberParam("draw"), useNumberParam("pass")];
  // Without these, every draw would be listed under the filter's chip.
  const [byFinding, byShader] = [useNumberParam("finding") != null, useNumberParam("shader") != null];
  const [findings, pipelines] = [useFindings(snapshot.id), useShaderPipelines(snapshot.id, byShader)];
  const [kept, keep] = usePreference("table-width");
  const width = Number(kept) || 48;
  return (
    <div className="split">
      <div className="fill pane" style={{ flex: `0 0 ${width}%` }}>
        <Loaded query={slowest(draws, passes, byFinding && findings, byShader && pipelines)}>
          {() =>
            draws.data &&
            passes.data && (
              <DrawList snapshot={snapshot} draws={draws.data} passes={passes.data} apiId={apiId} />
            )
          }
        </Loaded>
      </div>
      <Divider percent={width} onChange={(percent) => keep(String(percent))} />
      <section className="fill pane" aria-label="Selected draw">
        {apiId == null && passId != null ? (
          <PassPane snapshot={snapshot} passId={passId} />
        ) : apiId == null ? (
          <Empty icon={MousePointerClick} title="Select a draw">
            <kbd>↑</kbd> <kbd>↓</kbd> step through the table, <kbd>→</kbd> <kbd>←</kbd> open and close,{" "}
            <kbd>/</kbd> searches.
          </Empty>
        ) : (
          <DrawPane snapshot={snapshot} apiId={apiId} />
        )}
      </section>
    </div>
  );
}
