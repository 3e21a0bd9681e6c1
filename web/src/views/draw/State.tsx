import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { bytes, joined, words } from "../../lib/format";
import { Facts, Section } from "../../ui/layout";
import type { DrawProps } from "./DrawPane";

const equation = (it: Schemas["BlendEquation"]) => `${it.operation}(${it.source}, ${it.destination})`;
const onOff = (isOn: boolean) => (isOn ? "On" : "Off");

/** A line for each column of a matrix, or each four of a long array, with numbers one above another. */
function valueText(value: unknown): string {
  if (!Array.isArray(value)) return String(value);
  const width = value.flat(Infinity).reduce<number>((most, it) => Math.max(most, String(it).length), 0);
  const lines = (items: unknown[]): string =>
    items
      .map((it, at) => {
        if (Array.isArray(it)) return `${lines(it)}\n`;
        return String(it).padStart(width) + (at % 4 === 3 ? "\n" : "  ");
      })
      .join("")
      .trimEnd();
  return lines(value);
}

function Values({ rows }: { rows: ReactNode[][] }) {
  return (
    <table className="values mono">
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, at) => (
              <td key={at} className={at ? "soft" : undefined}>
                {cell}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function State({ snapshot, draw }: DrawProps) {
  const { state, pipeline, buffers, uniforms, state_calls: calls } = draw;
  return (
    <div className="scroll">
      <Section title="Call">
        <pre>
          {draw.api_name} <span className="soft">{draw.parameters}</span>
        </pre>
        <Facts
          facts={[
            ["Markers", draw.markers.join(" › ")],
            ["Pipeline", pipeline && joined(String(pipeline.pipeline_id), pipeline.name)],
            ["Subpass", draw.subpass > 0 && draw.subpass],
          ]}
        />
      </Section>
      <Section title="Fixed-function state">
        {state ? (
          <Facts
            facts={[
              ["Depth test", state.depth_compare ?? "Off"],
              ["Depth write", onOff(!!state.depth_write)],
              ["Depth bias", onOff(!!state.depth_bias)],
              ["Stencil test", onOff(!!state.stencil_test)],
              ["Culling", joined(state.cull_mode, state.front_face && `front is ${state.front_face}`)],
              ["Polygons", joined(state.polygon_mode, state.rasterizer_discard && "discarded")],
              [
                "Samples",
                joined(String(state.samples ?? ""), state.alpha_to_coverage && "alpha to coverage"),
              ],
              ["Viewport", state.viewport?.join(", ")],
              ["Scissor", state.scissor?.join(", ")],
              ...(state.color_targets ?? []).map(({ write_mask: mask = 0, blend }, at): [string, string] => [
                `Colour ${at}`,
                joined(
                  [..."RGBA"].filter((_, bit) => mask & (1 << bit)).join("") || "Not written",
                  blend ? `colour ${equation(blend.color)} · alpha ${equation(blend.alpha)}` : "no blending",
                ),
              ]),
            ]}
          />
        ) : (
          <p className="faint">
            {draw.kind === "dispatch" ? "A dispatch has none." : "The capture does not hold it."}
          </p>
        )}
      </Section>
      {buffers.length > 0 && (
        <Section title="Buffers">
          <Facts
            facts={buffers.map((it) => [
              `${words(it.role)} ${it.binding ?? ""}`,
              joined(
                it.name ?? `Buffer ${it.buffer_id}`,
                it.size != null && bytes(it.size),
                `offset ${it.offset}`,
                !!it.index_bytes && `${it.index_bytes * 8}-bit`,
              ),
            ])}
          />
        </Section>
      )}
      {uniforms.map((block, at) => (
        <Section
          key={at}
          title={block.name ?? "Uniforms"}
          note={joined(
            // OpenGL ES has neither, and its blocks' numbers are only their order.
            snapshot.api === "Vulkan" &&
              (block.set == null ? "Push constants" : `Set ${block.set}, binding ${block.binding}`),
            bytes(block.size),
          )}
        >
          <Values
            rows={block.values.map((it) => [
              it.name,
              it.type,
              <pre className="uniform">{valueText(it.value)}</pre>,
            ])}
          />
        </Section>
      ))}
      {calls.length > 0 && (
        <Section title="State calls" note="Since the draw before">
          <Values rows={calls.map((call) => [call.name, call.parameters])} />
        </Section>
      )}
    </div>
  );
}
