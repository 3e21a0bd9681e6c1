import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { thumbnailUrl } from "../../api/pictures";
import { changeSnapshot, deleteSnapshot, type Snapshot } from "../../api/snapshots";
import { date, joined, plural } from "../../lib/format";
import { overviewUrl } from "../../lib/url";
import { Field, IconButton } from "../../ui/controls";
import { FormDialog } from "../../ui/dialogs";
import { FrameCost } from "../../ui/values";
import { Picture } from "../../viewers/Picture";
import { type Filing, FilingFields } from "./FilingFields";

export function CaptureCard({ snapshot }: { snapshot: Snapshot }) {
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const close = () => setDialog(undefined);
  const when = snapshot.captured_at ?? snapshot.added_at;
  return (
    <li className="card panel">
      <Link href={overviewUrl(snapshot.id)}>
        <Picture src={thumbnailUrl(snapshot)} alt="" />
        <div className="text stack">
          <div className="row">
            <h2 className="clip grow" title={snapshot.name}>
              {snapshot.name}
            </h2>
            <FrameCost snapshot={snapshot} />
          </div>
          <p className="soft clip">{joined(snapshot.app, plural(snapshot.draw_count, "draw"))}</p>
          <p className="faint clip">{joined(snapshot.device_model, snapshot.gpu) || "Unknown device"}</p>
        </div>
        <footer className="row faint">
          <span className="grow clip">{when && date(when)}</span>
          {snapshot.throttled && (
            <span className="badge warning" title={snapshot.throttled}>
              Throttled
            </span>
          )}
          <span className="badge" title={snapshot.top_finding ?? undefined}>
            {plural(snapshot.finding_count, "finding")}
          </span>
        </footer>
      </Link>
      <div className="tools">
        <IconButton icon={Pencil} label="Rename or move" onClick={() => setDialog("rename")} />
        <IconButton icon={Trash2} label="Delete" onClick={() => setDialog("delete")} />
      </div>
      {dialog === "rename" && <Rename snapshot={snapshot} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete “${snapshot.name}”?`}
          action="Delete"
          destroys
          onClose={close}
          onSubmit={() => deleteSnapshot(snapshot.id)}
        >
          <p className="soft">Its capture file and its corrected labels go with it. This cannot be undone.</p>
        </FormDialog>
      )}
    </li>
  );
}

function Rename({ snapshot, onClose }: { snapshot: Snapshot; onClose: () => void }) {
  const [filing, setFiling] = useState<Filing>({
    projectId: snapshot.project_id,
    versionId: snapshot.version_id,
  });
  const moved =
    filing.versionId === snapshot.version_id
      ? {}
      : { project_id: filing.projectId, version_id: filing.versionId };
  return (
    <FormDialog
      title="Rename or move"
      action="Save"
      onClose={onClose}
      onSubmit={(field) => changeSnapshot(snapshot.id, { name: field("name"), ...moved })}
    >
      <Field label="Name">
        <input name="name" required defaultValue={snapshot.name} />
      </Field>
      <FilingFields filing={filing} onChange={setFiling} />
    </FormDialog>
  );
}
