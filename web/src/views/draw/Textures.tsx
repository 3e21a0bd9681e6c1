import { ImageOff } from "lucide-react";
import { pictureUrl } from "../../api/pictures";
import { bytes, joined, plural, size, words } from "../../lib/format";
import { Empty } from "../../ui/states";
import { useTextureDescriptions } from "../chat/api";
import type { DrawProps } from "./DrawPane";
import { Gallery } from "./Gallery";

const someMips = (kept: number, all: number) => kept > 0 && kept < all && `${kept} of ${all} mips`;

export function Textures({ snapshot, draw }: DrawProps) {
  const { textures, texture_levels: levels } = draw;
  const descriptions = useTextureDescriptions(snapshot.id).data;
  if (!textures.length)
    return (
      <Empty icon={ImageOff} title="No textures">
        The capture lists none for this draw.
      </Empty>
    );
  return (
    <Gallery
      images={textures.map(({ sampler, ...it }, index) => ({
        name: it.name ?? joined(`#${it.texture_id}`, it.variable),
        format: it.view?.format || it.format,
        bytes: it.gpu_bytes,
        levels: levels[index] ?? [],
        missing: words(it.missing ?? ""),
        url: (style) => pictureUrl("texture", snapshot, { api_id: draw.api_id, index, ...style }),
        facts: [
          ["A model sees", descriptions?.[it.texture_id]],
          ["Format", it.view?.format || it.format],
          [
            "Size",
            joined(
              size(it.width, it.height),
              (it.layers ?? 1) > 1 && `${it.layers} layers`,
              !!it.levels && plural(it.levels, "mip"),
            ),
          ],
          ["Captured", someMips(levels[index]?.length ?? 0, it.levels ?? 0)],
          ["Memory", it.gpu_bytes != null && bytes(it.gpu_bytes)],
          ["Use", joined(words(it.usage), it.stages.join(", "))],
          [
            "Binding",
            joined(
              it.name && it.variable,
              it.binding != null && `${it.set == null ? "" : `set ${it.set}, `}binding ${it.binding}`,
              it.element > 0 && `element ${it.element}`,
            ),
          ],
          [
            "Filter",
            sampler &&
              joined(
                sampler.min_filter,
                `mips ${sampler.mipmap_mode}`,
                !!sampler.max_anisotropy && `${sampler.max_anisotropy}× anisotropy`,
                sampler.compare,
              ),
          ],
          ["Addressing", sampler && [...new Set(sampler.address_modes)].join(", ")],
        ],
      }))}
    />
  );
}
