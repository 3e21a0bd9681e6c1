import { ImageOff } from "lucide-react";
import type { Draw } from "../../api/frame";
import { pictureUrl } from "../../api/pictures";
import { isRecorded, type Snapshot } from "../../api/snapshots";
import { joined, size, words } from "../../lib/format";
import { Empty } from "../../ui/states";
import type { DrawProps } from "./DrawPane";
import { Gallery } from "./Gallery";

const plainly = (operation: string) => (operation === "dont_care" ? "don't care" : operation);

export const operations = (load: string | null, store: string | null) =>
  load && store && `${words(plainly(load))}, then ${plainly(store)}`;

export function Targets({ snapshot, draw }: DrawProps) {
  return <Attachments snapshot={snapshot} pass={draw.pass_id} of={draw} />;
}

export function Attachments({
  snapshot,
  pass,
  of,
}: {
  snapshot: Snapshot;
  pass: number | null;
  of: Pick<Draw, "attachments" | "outputs">;
}) {
  if (pass == null || !of.attachments.length)
    return (
      <Empty icon={ImageOff} title="No render targets">
        This is outside a render pass, or the capture does not list its attachments.
      </Empty>
    );
  return (
    <Gallery
      images={of.attachments.map((it, at) => ({
        name: it.name ?? `${it.role} ${it.index}`,
        format: it.format,
        levels: of.outputs[at] ? [of.outputs[at]] : [],
        missing: isRecorded(snapshot)
          ? "The capture has no picture of this attachment. One that its pass does not store has none."
          : "The imported file has no picture of it.",
        url: ({ slice, channels, max_side }) =>
          pictureUrl("pass", snapshot, { pass_id: pass, attachment: at, slice, channels, max_side }),
        facts: [
          ["Format", it.format],
          ["Size", joined(size(it.width, it.height), (it.samples ?? 1) > 1 && `${it.samples} samples`)],
          [
            "Role",
            joined(
              it.role,
              it.is_resolve_target && "resolve target",
              it.is_input && "input",
              it.is_read_only && "read-only",
            ),
          ],
          ["Load and store", operations(it.load, it.store)],
          ["Stencil", it.role.includes("Stencil") && operations(it.stencil_load, it.stencil_store)],
          ["Shown", of.outputs[at] && "As the pass left it"],
        ],
      }))}
    />
  );
}
