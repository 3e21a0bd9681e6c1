import { ImageOff } from "lucide-react";
import { pictureUrl } from "../../api/pictures";
import { useChoice } from "../../lib/url";
import { Segments } from "../../ui/controls";
import { Empty } from "../../ui/states";
import { Swatch } from "../../ui/values";
import { ImageViewer } from "../../viewers/ImageViewer";
import type { DrawProps } from "./DrawPane";

const PICTURES = {
  covered: ["Covered pixels", "Highlighted over the pass's finished image"],
  layers: ["Its overdraw", "How many of this draw's fragments reach each pixel"],
  pass: ["Pass overdraw", "How many of the pass's fragments reach each pixel"],
};
/** The fixed scale of the server's overdraw pictures. */
const LAYER_COLORS = {
  0: "#000000",
  1: "#202878",
  2: "#7030a0",
  4: "#d04068",
  8: "#f88820",
  16: "#fcdc40",
  "32+": "#ffffff",
};
const CHOICES = Object.keys(PICTURES) as (keyof typeof PICTURES)[];

export function Pixels({ snapshot, draw }: DrawProps) {
  const { has_coverage, has_overdraw } = draw;
  const [shown, choose] = useChoice("picture", CHOICES, "covered");
  const [name = "", meaning] = PICTURES[shown];
  const src = {
    covered: has_coverage && pictureUrl("coverage", snapshot, { api_id: draw.api_id }),
    layers: has_coverage && pictureUrl("draw_overdraw", snapshot, { api_id: draw.api_id }),
    pass: has_overdraw && draw.pass_id != null && pictureUrl("overdraw", snapshot, { pass_id: draw.pass_id }),
  }[shown];
  return (
    <>
      <div className="toolbar">
        <Segments
          label="Picture"
          choices={CHOICES}
          value={shown}
          onChange={choose}
          text={(it) => PICTURES[it][0]}
        />
        <span className="faint clip grow">{meaning}</span>
      </div>
      {src ? (
        <ImageViewer src={src} alt={name} />
      ) : (
        <Empty icon={ImageOff} title="Not captured">
          Pixels are counted for the costliest draws and passes of a recorded frame. An import has none.
        </Empty>
      )}
      {src && shown !== "covered" && (
        <div className="details padded row legend soft">
          Fragments in a pixel
          {Object.entries(LAYER_COLORS).map(([layers, color]) => (
            <span key={layers} className="row">
              <Swatch color={color} />
              {layers}
            </span>
          ))}
        </div>
      )}
    </>
  );
}
