import { Folder, FolderOpen, LayoutGrid, Plus } from "lucide-react";
import type { Schemas } from "../../api/client";
import {
  addProject,
  addVersion,
  deleteProject,
  deleteVersion,
  type Project,
  renameProject,
  renameVersion,
  useProjects,
} from "../../api/projects";
import type { Snapshot } from "../../api/snapshots";
import { setParams } from "../../lib/url";
import { Field, IconButton } from "../../ui/controls";
import { FormDialog } from "../../ui/dialogs";
import { SidebarItem } from "../../ui/layout";
import { ErrorNotice } from "../../ui/states";

export function ProjectList({
  snapshots,
  projectId,
  versionId,
}: {
  snapshots: Snapshot[];
  projectId?: string;
  versionId?: string;
}) {
  const projects = useProjects();
  const label = (name: string, holds: (snapshot: Snapshot) => boolean) => (
    <>
      <span className="clip grow">{name}</span>
      <span className="number faint">{snapshots.filter(holds).length}</span>
    </>
  );
  return (
    <nav className="sidebar" aria-label="Projects">
      <SidebarItem current={!projectId} onClick={() => setParams({ project: null, version: null })}>
        <LayoutGrid />
        {label("All captures", () => true)}
      </SidebarItem>
      <div className="caption row">
        <span className="grow">Projects</span>
        <IconButton icon={Plus} label="New project" onClick={() => setParams({ dialog: "project" })} />
      </div>
      <ErrorNotice error={projects.error} />
      {projects.data?.map(({ id, name, versions }) => (
        <div key={id}>
          <SidebarItem
            current={id === projectId && !versionId}
            onClick={() => setParams({ project: id, version: null })}
          >
            {id === projectId ? <FolderOpen /> : <Folder />}
            {label(name, (it) => it.project_id === id)}
          </SidebarItem>
          {id === projectId && (
            <>
              {versions.map((version) => (
                <SidebarItem
                  key={version.id}
                  nested
                  current={version.id === versionId}
                  onClick={() => setParams({ version: version.id })}
                >
                  {label(version.name, (it) => it.version_id === version.id)}
                </SidebarItem>
              ))}
              <SidebarItem nested current={false} onClick={() => setParams({ dialog: "version" })}>
                <Plus />
                New version
              </SidebarItem>
            </>
          )}
        </div>
      ))}
    </nav>
  );
}

export function ProjectDialog({
  dialog,
  project,
  version,
}: {
  dialog?: string;
  project?: Project;
  version?: Schemas["Version"];
}) {
  const close = () => setParams({ dialog: null }, true);
  const naming = (title: string, save: (name: string) => Promise<unknown>, name?: string) => (
    <FormDialog title={title} action="Save" onClose={close} onSubmit={(field) => save(field("name"))}>
      <Field label="Name">
        <input name="name" required defaultValue={name} />
      </Field>
    </FormDialog>
  );
  if (dialog === "project")
    return naming("New project", async (name) =>
      setParams({ project: (await addProject(name)).id, version: null }, true),
    );
  if (!project) return null;
  if (dialog === "version")
    return naming("New version", async (name) =>
      setParams({ version: (await addVersion(project.id, name)).id }, true),
    );
  const { id, name } = version ?? project;
  if (dialog === "rename")
    return naming(`Rename “${name}”`, (next) => (version ? renameVersion : renameProject)(id, next), name);
  return (
    dialog === "delete" && (
      <FormDialog
        title={`Delete “${name}”?`}
        action="Delete"
        destroys
        onClose={close}
        onSubmit={() => (version ? deleteVersion : deleteProject)(id)}
      >
        <p className="soft">No capture is deleted with it.</p>
      </FormDialog>
    )
  );
}
