import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import { trialPictureUrl, tryShader } from "../../api/live";
import { duration, interval, joined, percent, plural } from "../../lib/format";
import { useMeasureFor } from "../../lib/preferences";
import { Button } from "../../ui/controls";
import { RunningJobs } from "../../ui/JobProgress";
import { ErrorNotice, Notice } from "../../ui/states";
import { CodeEditor } from "../../viewers/lazy";
import { Picture } from "../../viewers/Picture";
import type { Syntax } from "../../viewers/syntaxes";

/** An edit is kept while its browser tab is open, so looking at something else does not lose it. */
export function ShaderTrial({
  draftKey,
  shaderId,
  original,
  syntax,
}: {
  draftKey: string;
  shaderId: number;
  original: string;
  syntax: Syntax;
}) {
  const [source, setSource] = useState(() => sessionStorage.getItem(draftKey) ?? original);
  const [measureFor] = useMeasureFor();
  const trial = useMutation({ mutationFn: () => tryShader({ shaderId, source, measureFor }) });
  const run = () => !trial.isPending && trial.mutate();
  function edit(text: string) {
    setSource(text);
    sessionStorage.setItem(draftKey, text);
  }
  return (
    <>
      <CodeEditor label="Shader code" text={source} syntax={syntax} onChange={edit} onRun={run} />
      <section className="details padded stack" aria-label="Trial">
        <div className="row">
          <Button tone="primary" icon={Play} disabled={trial.isPending} onClick={run}>
            Measure the edit
          </Button>
          <Button disabled={source === original} onClick={() => edit(original)}>
            Revert
          </Button>
          <span className="faint clip">In the running app's next frame</span>
        </div>
        <RunningJobs kinds={["ShaderTrial"]} />
        <ErrorNotice error={trial.error} />
        {trial.data && <Outcome result={trial.data} />}
      </section>
    </>
  );
}

function verdict({ savingNs: ns, savingNsLow: low, savingNsHigh: high, reason }: Schemas["TrialSaving"]) {
  if (ns == null) return `Not measured: ${reason}`;
  const amount = `${ns < 0 ? "Costs" : "Saves"} ${duration(Math.abs(ns))}`;
  if (low == null || high == null) return `${amount}, from too few samples to be sure`;
  return `${low <= 0 && high >= 0 ? "No difference beyond noise" : amount} (95% interval of the saving: ${interval(low, high)})`;
}

function Outcome({ result }: { result: Schemas["TrialResult"] }) {
  return (
    <>
      <h3>{verdict(result)}</h3>
      {result.warnings.map((warning, at) => (
        <Notice key={at} tone="warning">
          {warning}
        </Notice>
      ))}
      {result.passes.map(({ difference, beforePicture, afterPicture, ...pass }) => (
        <div key={pass.passId} className="stack tight">
          <p className="soft wrap">
            {joined(
              pass.marker ?? `Pass ${pass.passId}`,
              plural(pass.drawCount, "draw"),
              result.passes.length > 1 && verdict(pass),
              difference && `${percent(difference.changedPixels / difference.pixels)} of pixels change`,
              pass.changesOtherDraws && "it affects other draws",
            )}
          </p>
          {beforePicture != null && afterPicture != null && (
            <div className="pair caption">
              <figure>
                <Picture src={trialPictureUrl(beforePicture)} alt="Before the edit" />
                Before
              </figure>
              <figure>
                <Picture src={trialPictureUrl(afterPicture)} alt="After the edit" />
                After
              </figure>
            </div>
          )}
        </div>
      ))}
    </>
  );
}
