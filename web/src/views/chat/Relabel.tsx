import { useMutation } from "@tanstack/react-query";
import { Sparkles } from "lucide-react";
import { Button } from "../../ui/controls";
import { Section } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";
import type { DrawProps } from "../draw/DrawPane";
import { forgetLabels, relabel, useModel } from "./api";

export function Relabel({ snapshot, draw: { api_id, label } }: DrawProps) {
  const model = useModel("llm");
  const change = useMutation({ mutationFn: (request: () => Promise<unknown>) => request() });
  const isModels = label?.source === "llm";
  const isCorrected = label?.source === "user";
  if (!model?.enabled && !isModels) return null;
  return (
    <Section title="Ask a model" note={isCorrected ? "Your correction wins over any model" : model?.model}>
      <div className="stack">
        <ErrorNotice error={change.error} />
        <div className="row">
          <Button
            icon={Sparkles}
            disabled={!model?.enabled || isCorrected || change.isPending}
            onClick={() => change.mutate(() => relabel(snapshot.id, api_id))}
          >
            {change.isPending ? "Asking…" : "Relabel"}
          </Button>
          {isModels && (
            <Button
              disabled={change.isPending}
              onClick={() => change.mutate(() => forgetLabels(snapshot.id))}
            >
              Forget all model labels of this capture
            </Button>
          )}
        </div>
      </div>
    </Section>
  );
}
