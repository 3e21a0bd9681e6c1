import { Link } from "wouter";
import type { Snapshot } from "../../api/snapshots";
import { words } from "../../lib/format";
import { overviewUrl } from "../../lib/url";
import { Notice } from "../../ui/states";
import { Throttled } from "../telemetry/Throttled";
import { Assist } from "../chat/Assist";
import { Breakdown } from "./Breakdown";
import { CostliestDraws } from "./CostliestDraws";
import { Findings } from "./Findings";
import { FrameSummary } from "./FrameSummary";
import { FrameTimeline } from "./FrameTimeline";

export function Overview({ snapshot }: { snapshot: Snapshot }) {
  return (
    <div className="scroll">
      <div className="page stack">
        <FrameSummary snapshot={snapshot} />
        <Throttled snapshot={snapshot}>
          <Link className="link" href={`${overviewUrl(snapshot.id)}/telemetry`}>
            See the telemetry
          </Link>
        </Throttled>
        {snapshot.partial && (
          <Notice tone="warning">This is only part of the frame: {snapshot.partial}</Notice>
        )}
        {snapshot.failed_stages.map(({ stage, error }) => (
          <Notice key={stage} tone="error">
            The analysis stage “{stage}” failed: {error}
          </Notice>
        ))}
        <FrameTimeline snapshot={snapshot} />
        <div className="overview-columns">
          <div className="stack">
            <Findings snapshot={snapshot} />
            <Assist key={snapshot.id} snapshot={snapshot} />
          </div>
          <div className="stack">
            <CostliestDraws snapshot={snapshot} />
            <Breakdown snapshot={snapshot} by="category" />
            <Breakdown snapshot={snapshot} by="pass" />
            <Breakdown snapshot={snapshot} by="shader" />
            {snapshot.notes.map((note, at) => (
              <Notice key={at}>{words(note)}</Notice>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}
