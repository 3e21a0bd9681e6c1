import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import type { Snapshot } from "../../api/snapshots";
import { count, joined, plural } from "../../lib/format";
import { Button } from "../../ui/controls";
import { RunningJobs } from "../../ui/JobProgress";
import { Panel } from "../../ui/layout";
import { ErrorNotice, Notice } from "../../ui/states";
import { assist, type TaskResult, useModels } from "./api";

const MAX_ERRORS = 3;

/** The screenshot's description, and the button that sets the models to work on a capture. */
export function Assist({ snapshot: { id, description } }: { snapshot: Snapshot }) {
  const models = useModels().data?.filter((it) => it.enabled && it.role !== "chat") ?? [];
  const asking = useMutation({ mutationFn: () => assist(id, {}) });
  const tasks = asking.data?.tasks;
  const errors = tasks?.flatMap((it) => it.errors) ?? [];
  if (!models.length && !description) return null;
  return (
    <Panel
      title="Assistant"
      note={tasks && (joined(...tasks.map(outcome)) || "There was nothing to ask")}
      tools={
        models.length > 0 && (
          <Button
            icon={Sparkles}
            title={`Sends parts of this capture to ${[...new Set(models.map((it) => it.endpoint))].join(" and ")}`}
            disabled={asking.isPending}
            onClick={() => asking.mutate()}
          >
            Label, decompile and describe
          </Button>
        )
      }
    >
      <div className="padded stack assist">
        <RunningJobs kinds={["Assist"]} />
        <ErrorNotice error={asking.error} />
        {errors.slice(0, MAX_ERRORS).map((error, at) => (
          <Notice key={at} tone="error">
            {error}
          </Notice>
        ))}
        {errors.length > MAX_ERRORS && (
          <p className="faint">{count(errors.length - MAX_ERRORS)} more errors are under Jobs.</p>
        )}
        {description && (
          <p className="wrap">
            {description.text}{" "}
            <span className="faint">Described by {description.vlm_model ?? "a language model"}.</span>
          </p>
        )}
      </div>
    </Panel>
  );
}

function outcome({ task, questions, answered, draws_labelled: draws }: TaskResult) {
  const done = {
    labels: `${plural(draws ?? 0, "draw")} relabelled`,
    decompile: `${count(answered)} of ${plural(questions, "shader")} decompiled`,
    screenshot: answered ? "screenshot described" : "screenshot not described",
    textures: `${count(answered)} of ${plural(questions, "texture")} described`,
  };
  return questions > 0 && done[task];
}
