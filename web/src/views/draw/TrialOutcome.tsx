import { useState } from "react";
import type { Schemas } from "../../api/client";
import { trialPictureUrl } from "../../api/live";
import { duration, interval, joined, percent, plural, words } from "../../lib/format";
import { Button, Segments } from "../../ui/controls";
import { Dialog } from "../../ui/dialogs";
import { Notice } from "../../ui/states";
import { ImageViewer } from "../../viewers/ImageViewer";
import { Picture } from "../../viewers/Picture";

const SIDES = ["before", "after"] as const;
type Side = (typeof SIDES)[number];

/** Only a saving whose interval leaves out zero gets a colour. */
function verdict({ savingNs: ns, savingNsLow: low, savingNsHigh: high, reason }: Schemas["TrialSaving"]) {
  if (ns == null) return { headline: "Not measured", detail: words(reason ?? "") };
  const amount = `${ns < 0 ? "Costs" : "Saves"} ${duration(Math.abs(ns))}`;
  if (low == null || high == null) return { headline: amount, detail: "Too few samples to be sure" };
  const detail = `95% interval of the saving: ${interval(low, high)}`;
  if (low <= 0 && high >= 0) return { headline: "No difference beyond noise", detail };
  return { headline: amount, detail, tone: ns < 0 ? "bad" : "good" };
}

export function TrialOutcome({ result }: { result: Schemas["TrialResult"] }) {
  const { headline, detail, tone } = verdict(result);
  return (
    <>
      <div className="row wrapping verdict">
        <h1 className={tone}>{headline}</h1>
        <span className="soft">{detail}</span>
      </div>
      {result.warnings.map((warning, at) => (
        <Notice key={at} tone="warning">
          {warning}
        </Notice>
      ))}
      {result.passes.map(({ difference, beforePicture: before, afterPicture: after, ...pass }) => (
        <div key={pass.passId} className="stack tight">
          <p className="soft wrap">
            {joined(
              pass.marker ?? `Pass ${pass.passId}`,
              plural(pass.drawCount, "draw"),
              ...(result.passes.length > 1 ? [verdict(pass).headline, verdict(pass).detail] : []),
              difference && `${percent(difference.changedPixels / difference.pixels)} of pixels change`,
              pass.changesOtherDraws && "it affects other draws",
            )}
          </p>
          {before != null && after != null && <Pair pictures={{ before, after }} />}
        </div>
      ))}
    </>
  );
}

/** Enlarged, the two share one zoom, so that switching shows what differs. */
function Pair({ pictures }: { pictures: Record<Side, number> }) {
  const [shown, show] = useState<Side>();
  const close = () => show(undefined);
  return (
    <div className="pair">
      {SIDES.map((side) => (
        <button key={side} type="button" className="caption" title="Enlarge" onClick={() => show(side)}>
          <Picture src={trialPictureUrl(pictures[side])} alt={`${words(side)} the edit`} />
          {words(side)}
        </button>
      ))}
      {shown && (
        <Dialog title="The pass's picture" onClose={close}>
          <div className="row">
            <Segments label="Picture" choices={SIDES} value={shown} onChange={show} />
            <span className="grow" />
            <Button onClick={close}>Close</Button>
          </div>
          <ImageViewer src={trialPictureUrl(pictures[shown])} alt={`Enlarged: ${shown}`} />
        </Dialog>
      )}
    </div>
  );
}
