import { useMutation } from "@tanstack/react-query";
import { Code, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { words } from "../../lib/format";
import { useChoice } from "../../lib/url";
import { Button, Segments } from "../../ui/controls";
import { Empty, ErrorNotice, Notice } from "../../ui/states";
import { CodeEditor } from "../../viewers/lazy";
import type { DrawProps } from "../draw/DrawPane";
import { reconstruct, useModel } from "./api";

const FORMS = ["glsl", "disassembly"] as const;

/** A shader that has no source. `stages` is the switch between the draw's shaders. */
export function Decompiled({
  snapshot,
  draw,
  shader: { stage, glsl, disassembly, model: author },
  stages,
}: DrawProps & { shader: Schemas["Reconstruction"]; stages: ReactNode }) {
  const model = useModel("llm");
  const [form, chooseForm] = useChoice("form", FORMS, glsl ? "glsl" : "disassembly");
  const asking = useMutation({
    mutationFn: () => reconstruct(snapshot.id, draw.api_id, stage),
    onSuccess: () => chooseForm("glsl"),
  });
  const lack = words(model?.reason ?? "");
  return (
    <>
      <div className="toolbar">
        {stages}
        <span className="grow" />
        <Button
          icon={Sparkles}
          title={lack || `Send the disassembly to ${model?.model}`}
          disabled={!model?.enabled || asking.isPending}
          onClick={() => asking.mutate()}
        >
          {asking.isPending ? "Asking…" : glsl ? "Recompile" : "Decompile"}
        </Button>
        <Segments
          label="Form"
          choices={FORMS}
          value={form}
          onChange={chooseForm}
          text={(it) => (it === "glsl" ? "GLSL" : "DISASM")}
        />
      </div>
      <div className="tab-notices">
        <ErrorNotice error={asking.error} />
        {form === "glsl" && glsl && (
          <Notice tone="warning">
            A reconstruction by {author}. It is not the app's source, and may be wrong.
          </Notice>
        )}
      </div>
      {form === "disassembly" ? (
        <CodeEditor key={form} label="Shader code" text={disassembly} syntax="assembly" />
      ) : glsl ? (
        <CodeEditor key={glsl} label="Shader code" text={glsl} syntax="shader" />
      ) : (
        <Empty icon={Code} title="No GLSL">
          The capture has only this shader's disassembly, from which a model can reconstruct it. {lack}
        </Empty>
      )}
    </>
  );
}
