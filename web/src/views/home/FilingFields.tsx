import { useProjects } from "../../api/projects";
import { Field } from "../../ui/controls";

/** What is absent is left to the server. */
export interface Filing {
  projectId?: string;
  versionId?: string;
}

export function FilingFields({
  filing,
  onChange,
  isOptional,
}: {
  filing: Filing;
  onChange: (filing: Filing) => void;
  isOptional?: boolean;
}) {
  const projects = useProjects().data ?? [];
  const versions = projects.find(({ id }) => id === filing.projectId)?.versions ?? [];
  const options = (all: { id: string; name: string }[]) =>
    all.map(({ id, name }) => (
      <option key={id} value={id}>
        {name}
      </option>
    ));
  return (
    <div className="row">
      <Field label="Project">
        <select
          value={filing.projectId ?? ""}
          onChange={({ target }) => onChange({ projectId: target.value || undefined })}
        >
          {isOptional && <option value="">Automatic</option>}
          {options(projects)}
        </select>
      </Field>
      <Field label="Version">
        <select
          value={filing.versionId ?? ""}
          onChange={({ target }) => onChange({ ...filing, versionId: target.value || undefined })}
        >
          <option value="">Automatic</option>
          {options(versions)}
        </select>
      </Field>
    </div>
  );
}
