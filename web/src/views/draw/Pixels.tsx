import { ImageOff } from "lucide-react";
import { pictureUrl } from "../../api/pictures";
import { useChoice } from "../../lib/url";
import { Segments } from "../../ui/controls";
import { Empty } from "../../ui/states";
import { ImageViewer } from "../../viewers/ImageViewer";
import type { DrawProps } from "./DrawPane";
import { Overdraw } from "./Overdraw";

const PICTURES = {
  covered: ["Covered pixels", "Highlighted over the pass's finished image"],
  layers: ["Its overdraw", "How many of this draw's fragments reach each pixel"],
  pass: ["Pass overdraw", "How many of the pass's fragments reach each pixel"],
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
  const Viewer = shown === "covered" ? ImageViewer : Overdraw;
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
        <Viewer src={src} alt={name} />
      ) : (
        <Empty icon={ImageOff} title="Not captured">
          Pixels are counted for the costliest draws and passes of a recorded frame. An import has none.
        </Empty>
      )}
    </>
  );
}
