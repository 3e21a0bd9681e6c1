import { useMutation, useMutationState } from "@tanstack/react-query";
import { Play } from "lucide-react";
import type { Schemas } from "../../api/client";
import { tryShader } from "../../api/live";
import { useMeasureFor } from "../../lib/preferences";
import { useDraft } from "../../lib/useDraft";
import { Button } from "../../ui/controls";
import { RunningJobs } from "../../ui/JobProgress";
import { ErrorNotice, Notice } from "../../ui/states";
import { CodeEditor } from "../../viewers/lazy";
import type { Syntax } from "../../viewers/syntaxes";
import { TrialOutcome } from "./TrialOutcome";

/** An edit outlives the app, which it may well crash. Its result belongs to one run of the app. */
export function ShaderTrial({
  draftKey,
  sessionId,
  shaderId,
  app,
  original,
  syntax,
}: {
  draftKey: string;
  sessionId: string;
  shaderId: number;
  /** The one that is running, which need not be the capture's. */
  app: string;
  original: string;
  syntax: Syntax;
}) {
  const [draft, edit] = useDraft<string>(draftKey);
  const source = draft ?? original;
  const [measureFor] = useMeasureFor();
  const mutationKey = ["trial", sessionId, draftKey];
  const { mutate } = useMutation({
    mutationKey,
    mutationFn: (source: string) => tryShader({ shaderId, source, measureFor }),
    gcTime: Infinity,
  });
  const trial = useMutationState({ filters: { mutationKey } }).at(-1);
  const result = trial?.data as Schemas["TrialResult"] | undefined;
  const isPending = trial?.status === "pending";
  const run = () => !isPending && mutate(source);
  return (
    <>
      <CodeEditor label="Shader code" text={source} syntax={syntax} onChange={edit} onRun={run} />
      <section className="details trial padded stack" aria-label="Trial">
        <div className="row">
          <Button tone="primary" icon={Play} disabled={isPending} onClick={run}>
            Measure the edit
          </Button>
          <Button disabled={source === original} onClick={() => edit(original)}>
            Revert
          </Button>
          {source !== original && <span className="badge accent">Edited</span>}
          <span className="faint clip" title={app}>
            In the next frame of {app}
          </span>
        </div>
        <RunningJobs kinds={["ShaderTrial"]} />
        <ErrorNotice error={trial?.error} />
        {result && trial?.variables !== source && (
          <Notice tone="warning">The text has changed since this was measured.</Notice>
        )}
        {result && <TrialOutcome result={result} />}
      </section>
    </>
  );
}
