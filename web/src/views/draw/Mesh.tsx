import { Box } from "lucide-react";
import { useMeshObj } from "../../api/frame";
import { count, decimal, joined } from "../../lib/format";
import { useChoice } from "../../lib/url";
import { Segments } from "../../ui/controls";
import { Facts } from "../../ui/layout";
import { Boundary, Empty, Loaded, Notice } from "../../ui/states";
import { MeshViewer } from "../../viewers/lazy";
import type { DrawProps } from "./DrawPane";

const STYLES = ["solid", "wireframe", "normals"] as const;

export function Mesh({ snapshot, draw }: DrawProps) {
  const { mesh, notes } = draw;
  const [style, chooseStyle] = useChoice("shading", STYLES, "solid");
  const obj = useMeshObj(snapshot.id, draw.api_id, mesh != null);
  if (!mesh)
    return (
      <Empty icon={Box} title="No mesh">
        {notes.join(" ") || "This draw reads no vertex buffer, or the capture does not hold it."}
      </Empty>
    );
  const { statistics: it } = mesh;
  const isGuessed = snapshot.source === "sdp";
  return (
    <>
      <div className="toolbar">
        <Segments label="Shading" choices={STYLES} value={style} onChange={chooseStyle} />
        {!isGuessed && <span className="faint clip grow">As the vertex shader receives it</span>}
      </div>
      {isGuessed && (
        <div className="tab-notices">
          <Notice>
            An archive has no topologies or buffer offsets, so this is read as a triangle list from the start
            of each buffer, and may be wrong.
          </Notice>
        </div>
      )}
      <Boundary>
        <Loaded query={obj}>{(text) => <MeshViewer obj={text} style={style} />}</Loaded>
      </Boundary>
      <div className="details two padded">
        <Facts
          facts={[
            ["Topology", joined(mesh.topology, isGuessed && "assumed")],
            ["Vertices", it?.vertex_count != null && count(it.vertex_count)],
            ["Faces", it?.face_count != null && count(it.face_count)],
            ["Bytes per vertex", it?.bytes_per_vertex],
            ["Indices per vertex", it?.index_reuse != null && decimal(it.index_reuse)],
          ]}
        />
        <Facts facts={mesh.attributes.map((it) => [joined(String(it.location ?? 0), it.name), it.format])} />
      </div>
    </>
  );
}
