import { ImageOff, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { useSize } from "../lib/useSize";
import { useWheel } from "../lib/useWheel";
import { IconButton } from "../ui/controls";
import { Empty, Loading } from "../ui/states";
import { abandonWhenGone } from "./abandon";

/** The picture's centre is `x`, `y` from the stage's; `zoom` is 1 when it just fits. */
const FITTED = { zoom: 1, x: 0, y: 0 };
const MARGIN_PX = 24;

export function ImageViewer({ src, alt }: { src: string; alt: string }) {
  const [measure, stage] = useSize<HTMLDivElement>();
  const element = useRef<HTMLDivElement>(null);
  const [natural, setNatural] = useState<{ src: string; width: number; height: number }>();
  const [view, setView] = useState(FITTED);
  const [failure, setFailure] = useState<{ src: string; reason?: string }>();

  const fit = natural
    ? Math.max(
        0,
        Math.min((stage.width - MARGIN_PX) / natural.width, (stage.height - MARGIN_PX) / natural.height),
      )
    : 0;
  const scale = fit * view.zoom;

  function zoomBy(factor: number, aboutX = 0, aboutY = 0) {
    const zoom = Math.max(0.1, Math.min(Math.max(1, 128 / fit), view.zoom * factor));
    const grown = zoom / view.zoom;
    setView({ zoom, x: aboutX + (view.x - aboutX) * grown, y: aboutY + (view.y - aboutY) * grown });
  }
  const panBy = (x: number, y: number) => setView((it) => ({ ...it, x: it.x + x, y: it.y + y }));

  useWheel(element, (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event.offsetX - stage.width / 2, event.offsetY - stage.height / 2);
  });

  function press(event: KeyboardEvent) {
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
    if (factor) zoomBy(factor);
    else if (event.key === "0") setView(FITTED);
    else
      panBy(
        { ArrowLeft: 40, ArrowRight: -40 }[event.key] ?? 0,
        { ArrowUp: 40, ArrowDown: -40 }[event.key] ?? 0,
      );
  }

  /** An image element does not tell why it failed, but the server's reply does. */
  async function explain() {
    const reply = await fetch(src)
      .then((it) => it.json() as Promise<{ error?: string }>)
      .catch(() => undefined);
    setFailure({ src, reason: reply?.error });
  }

  return (
    <div className="fill" ref={measure}>
      <div
        className="stage"
        ref={element}
        tabIndex={0}
        role="group"
        aria-label={`${alt}. Plus and minus zoom, arrows pan.`}
        style={{ cursor: "grab" }}
        onKeyDown={press}
        onPointerMove={(event) => event.buttons === 1 && panBy(event.movementX, event.movementY)}
      >
        {failure?.src === src ? (
          <Empty icon={ImageOff} title="No picture">
            {failure.reason}
          </Empty>
        ) : (
          <img
            ref={abandonWhenGone}
            className={natural?.src === src ? undefined : "stale"}
            src={src}
            alt={alt}
            onLoad={({ currentTarget: it }) =>
              setNatural({ src, width: it.naturalWidth, height: it.naturalHeight })
            }
            onError={() => void explain()}
            style={{
              width: (natural?.width ?? 0) * scale,
              height: (natural?.height ?? 0) * scale,
              translate: `calc(${view.x}px - 50%) calc(${view.y}px - 50%)`,
              imageRendering: scale >= 2 ? "pixelated" : "auto",
            }}
          />
        )}
        {natural?.src !== src && failure?.src !== src && <Loading />}
        <div className="tools row" hidden={!natural}>
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomBy(1 / 1.5)} />
          <button type="button" className="number soft" title="Actual size" onClick={() => zoomBy(1 / scale)}>
            {Math.round(scale * 100)}%
          </button>
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomBy(1.5)} />
          <IconButton icon={Maximize} label="Fit" onClick={() => setView(FITTED)} />
        </div>
      </div>
    </div>
  );
}
