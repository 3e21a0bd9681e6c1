import { ImageOff } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api/client";
import { size } from "../../lib/format";
import { setParams, useChoice, useNumberParam } from "../../lib/url";
import { Segments, Select } from "../../ui/controls";
import { Facts } from "../../ui/layout";
import { Empty } from "../../ui/states";
import { ImageViewer } from "../../viewers/ImageViewer";
import { Picture } from "../../viewers/Picture";
import { CHANNELS, channelsFor, SWIZZLES } from "./channels";

export interface GalleryImage {
  name: string;
  format: string | null | undefined;
  /** The largest is shown first, as the likeliest to matter. */
  bytes?: number | null;
  /** What was captured of it. */
  levels: Schemas["PictureSize"][];
  /** Why that is nothing. */
  missing: string;
  facts: [string, ReactNode][];
  url: (style: { mip?: number; slice?: number; channels?: string; max_side?: number }) => string;
}

/** One of several images, with a choice of its channels, mip and layer. */
export function Gallery({ images }: { images: GalleryImage[] }) {
  const [asked, mip, askedSlice] = [useNumberParam("image"), useNumberParam("mip"), useNumberParam("slice")];
  const [largest] = images.filter((it) => it.levels.length).sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0));
  const image = images[asked ?? -1] ?? largest ?? images[0];
  const [channels, chooseChannels] = useChoice("channels", CHANNELS, channelsFor(image?.format));
  if (!image) return null;
  const level = image.levels.find((it) => it.mip === mip) ?? image.levels[0];
  const slices = Array.from({ length: level?.slices ?? 0 }, (_, at) => String(at));
  const slice = slices.includes(String(askedSlice)) ? askedSlice : undefined;
  const mipName = (text: string) => {
    const it = image.levels.find(({ mip }) => String(mip) === text);
    return `Mip ${text}: ${size(it?.width, it?.height)}`;
  };
  const known = image.facts.filter(([, value]) => value);
  const half = Math.ceil(known.length / 2);
  return (
    <>
      {images.length > 1 && (
        <div className="strip" role="group" aria-label="Images">
          {images.map((it, at) => (
            <button
              key={at}
              type="button"
              aria-pressed={it === image}
              title={it.name}
              onClick={() => setParams({ image: at, mip: null, slice: null })}
            >
              <Picture
                src={
                  it.levels.length
                    ? it.url({ max_side: 168, channels: SWIZZLES[channelsFor(it.format)] })
                    : undefined
                }
                alt=""
              />
              <span className="clip">{it.name}</span>
            </button>
          ))}
        </div>
      )}
      <div className="toolbar">
        <h3 className="clip grow">{image.name}</h3>
        {slices.length > 1 && (
          <Select
            label="Layer"
            choices={["", ...slices]}
            value={String(slice ?? "")}
            text={(it) => (it ? `Layer ${it}` : "All layers")}
            onChange={(slice) => setParams({ slice })}
          />
        )}
        {image.levels.length > 1 && (
          <Select
            label="Mip"
            choices={image.levels.map((it) => String(it.mip))}
            value={String(level?.mip)}
            text={mipName}
            onChange={(mip) => setParams({ mip })}
          />
        )}
        {level && (
          <Segments
            label="Channels"
            choices={CHANNELS}
            value={channels}
            onChange={chooseChannels}
            text={(it) => it.toUpperCase()}
          />
        )}
      </div>
      {level ? (
        <ImageViewer
          key={images.indexOf(image)}
          src={image.url({ mip: level.mip, slice, channels: SWIZZLES[channels] })}
          alt={image.name}
        />
      ) : (
        <Empty icon={ImageOff} title="Its pixels were not captured">
          {image.missing}
        </Empty>
      )}
      <div className="details two padded">
        <Facts facts={known.slice(0, half)} />
        <Facts facts={known.slice(half)} />
      </div>
    </>
  );
}
