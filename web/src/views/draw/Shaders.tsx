import { Code } from "lucide-react";
import type { Schemas } from "../../api/client";
import { type Draw, useCode } from "../../api/frame";
import { useDevice } from "../../api/live";
import { isRecorded } from "../../api/snapshots";
import { decimal, joined, plural, words } from "../../lib/format";
import { useChoice } from "../../lib/url";
import { Segments } from "../../ui/controls";
import { Facts } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { CodeEditor } from "../../viewers/lazy";
import { useReconstructions } from "../chat/api";
import { Decompiled } from "../chat/Decompiled";
import type { DrawProps } from "./DrawPane";
import { ShaderTrial } from "./ShaderTrial";

const FORM_NAMES: Record<Schemas["CodeForm"], string> = {
  glsl: "GLSL",
  hlsl: "HLSL",
  disassembly: "SPIR-V",
  driver: "Driver assembly",
};
const FORMS = Object.keys(FORM_NAMES) as Schemas["CodeForm"][];

export function Shaders({ snapshot, draw }: DrawProps) {
  const stages = draw.shaders.map((it) => it.stage);
  const [stage, chooseStage] = useChoice("stage", stages, stages.at(-1) as Schemas["Stage"]);
  const [form, chooseForm] = useChoice("form", FORMS, "glsl");
  const shader = draw.shaders.find((it) => it.stage === stage);
  const hasDriverCode =
    draw.has_driver_code && draw.pipeline?.executables.some((it) => it.stages.includes(stage));
  const isOffered = shader != null && (form !== "driver" || !!hasDriverCode);
  const code = useCode(snapshot.id, draw.api_id, form, stage, isOffered);
  const session = useDevice().data?.session;
  const sourceless = useReconstructions(snapshot.id, draw.api_id).data?.find((it) => it.stage === stage);
  const switcher = <Segments label="Stage" choices={stages} value={stage} onChange={chooseStage} />;
  if (shader && sourceless)
    return (
      <>
        <Decompiled
          key={sourceless.glsl_path}
          snapshot={snapshot}
          draw={draw}
          shader={sourceless}
          stages={switcher}
        />
        <div className="details shader-facts">
          <Statistics shader={shader} draw={draw} />
        </div>
      </>
    );
  if (!shader)
    return (
      <Empty icon={Code} title="No shaders">
        The capture does not hold this draw's pipeline.
      </Empty>
    );

  // A recorded shader's id comes from its code, so any run of the app knows it. An import's does not.
  const isEditable = isRecorded(snapshot) && form !== "driver";
  const syntax = form === "glsl" || form === "hlsl" ? "shader" : "assembly";
  return (
    <>
      <div className="toolbar">
        {switcher}
        <span className="grow" />
        <Segments
          label="Form"
          choices={FORMS}
          value={form}
          onChange={chooseForm}
          text={(it) => FORM_NAMES[it]}
        />
      </div>
      {isOffered ? (
        <Loaded query={code}>
          {(parts) => {
            const text = parts
              .flatMap((it) =>
                it.text == null ? [] : parts.length > 1 ? `; ${it.name}\n${it.text}` : it.text,
              )
              .join("\n\n");
            if (!text)
              return (
                <Empty icon={Code} title={`No ${FORM_NAMES[form]}`}>
                  {words(parts[0]?.reason ?? "")}
                </Empty>
              );
            if (!isEditable || !session || shader.shader_id == null)
              return <CodeEditor label="Shader code" text={text} syntax={syntax} />;
            const draftKey = `shader ${shader.shader_id} ${form}`;
            return (
              <ShaderTrial
                key={draftKey}
                draftKey={draftKey}
                sessionId={session.sessionId}
                shaderId={shader.shader_id}
                app={session.packageActivity}
                original={text}
                syntax={syntax}
              />
            );
          }}
        </Loaded>
      ) : (
        <Empty icon={Code} title="No driver assembly">
          {isRecorded(snapshot)
            ? "The driver did not give out what it compiled this shader to."
            : "The imported file does not have it."}
        </Empty>
      )}
      <div className="details shader-facts stack tight">
        <Statistics shader={shader} draw={draw} />
        {isEditable && !session && (
          <p className="faint">
            To edit it and measure the gain, launch its app under New capture. An earlier edit comes back
            then.
          </p>
        )}
      </div>
    </>
  );
}

function Statistics({ shader, draw: { pipeline } }: { shader: Draw["shaders"][number]; draw: Draw }) {
  const { stage, name, shader_id: id, statistics: it, specialization } = shader;
  const counts = {
    instruction: it?.instructions,
    "ALU operation": it?.alu,
    transcendental: it?.transcendental,
    "texture sample": it?.texture_samples,
    loop: it?.loops,
  };
  const compiled =
    pipeline?.executables.filter((it) => it.stages.includes(stage)).flatMap((it) => it.statistics) ?? [];
  const amounts = Object.entries(counts).map(([what, amount]) => !!amount && plural(amount, what));
  return (
    <Facts
      facts={[
        [
          name ?? `Shader ${id ?? ""}`,
          joined(...amounts, it?.discards && "discards", it?.writes_depth && "writes depth"),
        ],
        [
          "Constants",
          joined(...specialization.map((it) => `${it.name ?? `#${it.constant_id}`} = ${it.value}`)),
        ],
        ["As compiled", joined(...compiled.map((it) => !!it.value && `${it.name} ${decimal(it.value)}`))],
      ]}
    />
  );
}
