import { Swatch } from "../../ui/values";
import { ImageViewer } from "../../viewers/ImageViewer";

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

export function Overdraw({ src, alt }: { src: string; alt: string }) {
  return (
    <>
      <ImageViewer src={src} alt={alt} />
      <div className="details padded row legend soft">
        Fragments in a pixel
        {Object.entries(LAYER_COLORS).map(([layers, color]) => (
          <span key={layers} className="row">
            <Swatch color={color} />
            {layers}
          </span>
        ))}
      </div>
    </>
  );
}
