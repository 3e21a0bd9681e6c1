import { Box, Maximize, ZoomIn, ZoomOut } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { IconButton } from "../ui/controls";
import { Empty } from "../ui/states";
import { type MeshStyle, showMesh } from "./meshScene";

const ZOOM = 1.25;

export default function MeshViewer({ obj, style }: { obj: string; style: MeshStyle }) {
  const stage = useRef<HTMLDivElement>(null);
  const scene = useRef<ReturnType<typeof showMesh>>(null);
  const [failure, setFailure] = useState<string>();

  useEffect(() => {
    if (!stage.current) return;
    try {
      const shown = showMesh(stage.current, obj);
      scene.current = shown;
      setFailure(undefined);
      return shown.dispose;
    } catch (error) {
      scene.current = null;
      setFailure(error instanceof Error ? error.message : String(error));
    }
  }, [obj]);
  useEffect(() => scene.current?.setStyle(style), [obj, style]);

  function press({ key }: KeyboardEvent) {
    if (key === "0") scene.current?.reset();
    else scene.current?.zoom({ "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM }[key] ?? 1);
  }

  return (
    <div className="stage" ref={stage} onKeyDown={press}>
      {failure ? (
        <Empty icon={Box} title="The mesh cannot be drawn">
          {failure}
        </Empty>
      ) : (
        <div className="tools row">
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => scene.current?.zoom(1 / ZOOM)} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => scene.current?.zoom(ZOOM)} />
          <IconButton icon={Maximize} label="Reset the view" onClick={() => scene.current?.reset()} />
        </div>
      )}
    </div>
  );
}
