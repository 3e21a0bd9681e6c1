import { Box, Maximize } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { IconButton } from "../ui/controls";
import { Empty } from "../ui/states";
import { type MeshStyle, showMesh } from "./meshScene";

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

  return (
    <div className="stage" ref={stage}>
      {failure ? (
        <Empty icon={Box} title="The mesh cannot be drawn">
          {failure}
        </Empty>
      ) : (
        <div className="tools row">
          <IconButton icon={Maximize} label="Reset the view" onClick={() => scene.current?.reset()} />
        </div>
      )}
    </div>
  );
}
