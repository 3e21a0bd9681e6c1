import { useMutation } from "@tanstack/react-query";
import { Aperture, Pencil, Play, SearchX, Trash2, Upload } from "lucide-react";
import { type DragEvent, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useProjects } from "../../api/projects";
import { importFile, recordDemo, type Snapshot, useSnapshots } from "../../api/snapshots";
import { refresh } from "../../api/events";
import { useMeasureFor } from "../../lib/preferences";
import { overviewUrl, setParams, useParam } from "../../lib/url";
import { Button, IconButton, SearchBox } from "../../ui/controls";
import { RunningJobs } from "../../ui/JobProgress";
import { Empty, ErrorNotice, Loaded, Notice } from "../../ui/states";
import { CaptureCard } from "./CaptureCard";
import { NewCapture } from "./NewCapture";
import { ProjectDialog, ProjectList } from "./Projects";

function mentions(snapshot: Snapshot, search: string) {
  const { name, app, gpu, device_model, project, version } = snapshot;
  const text = [name, app, gpu, device_model, project, version].join(" ").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

export function Home() {
  const snapshots = useSnapshots();
  const [search = "", projectId, versionId, dialog] = [
    useParam("q"),
    useParam("project"),
    useParam("version"),
    useParam("dialog"),
  ];
  const project = useProjects().data?.find(({ id }) => id === projectId);
  const version = project?.versions.find(({ id }) => id === versionId);
  const [measureFor] = useMeasureFor();
  const [isDragging, setDragging] = useState(false);
  const picker = useRef<HTMLInputElement>(null);

  const demo = useMutation({ mutationFn: () => recordDemo(measureFor).finally(() => refresh("snapshots")) });
  const [failures, setFailures] = useState<string[]>([]);
  const fail = (name: string, cause: string) => setFailures((all) => [...all, `${name}: ${cause}`]);
  const imports = useMutation({
    /** One file that is refused does not stop the rest. */
    mutationFn: async ({ files, folders = [] }: { files: File[]; folders?: string[] }) => {
      for (const name of folders)
        fail(name, 'a browser cannot send a folder. Run "drawscope import" on it; it then appears here.');
      for (const file of files) {
        await importFile(file, { project_id: project?.id, version_id: version?.id }).catch((error: Error) =>
          fail(file.name, error.message),
        );
      }
    },
  });
  function start(files: File[], folders?: string[]) {
    // Those of a batch that is still running have not been seen yet.
    if (!imports.isPending) setFailures([]);
    imports.mutate({ files, folders });
  }

  function drag(event: DragEvent) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const isInside =
      event.type === "dragleave" && event.currentTarget.contains(event.relatedTarget as Node | null);
    setDragging(event.type === "dragover" || isInside);
    if (event.type !== "drop") return;
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    const folders = entries.flatMap((entry) => (entry?.isDirectory ? entry.name : []));
    start(
      [...event.dataTransfer.files].filter(({ name }) => !folders.includes(name)),
      folders,
    );
  }

  const demoButton = (
    <Button
      tone="primary"
      icon={Play}
      disabled={demo.isPending}
      onClick={() => demo.mutate(undefined, { onSuccess: ([id]) => id != null && navigate(overviewUrl(id)) })}
    >
      Record the demo
    </Button>
  );
  const kind = version ? "version" : "project";
  return (
    <div className="split home" onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      <ProjectList snapshots={snapshots.data ?? []} projectId={project?.id} versionId={version?.id} />
      <div className="fill">
        <div className="toolbar">
          <h2 className="clip" style={{ maxWidth: 320, marginLeft: 6 }}>
            {project ? [project.name, version?.name].filter(Boolean).join(" / ") : "All captures"}
          </h2>
          {project && (
            <IconButton
              icon={Pencil}
              label={`Rename the ${kind}`}
              onClick={() => setParams({ dialog: "rename" })}
            />
          )}
          {project && (
            <IconButton
              icon={Trash2}
              label={`Delete the ${kind}`}
              onClick={() => setParams({ dialog: "delete" })}
            />
          )}
          <span className="grow" />
          <SearchBox label="Search captures" value={search} onChange={(q) => setParams({ q }, true)} />
          <Button icon={Upload} onClick={() => picker.current?.click()}>
            Import
          </Button>
          <Button tone="primary" icon={Aperture} onClick={() => setParams({ dialog: "capture" })}>
            New capture
          </Button>
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              start([...(target.files ?? [])]);
              target.value = "";
            }}
          />
        </div>
        <div className="home-notices stack">
          {imports.isPending && (
            <Notice>Importing {imports.variables.files.map((file) => file.name).join(", ")}</Notice>
          )}
          <RunningJobs kinds={["Import", "Demo"]} />
          {failures.map((failure, at) => (
            <Notice key={at} tone="error">
              {failure}
            </Notice>
          ))}
          <ErrorNotice error={demo.error} />
        </div>
        <Loaded query={snapshots}>
          {(all) => {
            const shown = all.filter(
              (it) =>
                (!project || it.project_id === project.id) &&
                (!version || it.version_id === version.id) &&
                mentions(it, search),
            );
            if (shown.length)
              return (
                <div className="scroll">
                  <ul className="cards">
                    {shown.map((it) => (
                      <CaptureCard key={it.id} snapshot={it} />
                    ))}
                  </ul>
                </div>
              );
            if (all.length && search) return <Empty icon={SearchX} title="No capture matches" />;
            return (
              <Empty icon={Aperture} title="No captures yet" actions={!all.length && demoButton}>
                Take a new capture, or drop a capture file, an .sdp archive or a profiler's CSV here.
                {!all.length &&
                  " To look around first, record the built-in scene, which has planted problems."}
              </Empty>
            );
          }}
        </Loaded>
      </div>
      {isDragging && (
        <div className="drop-target">
          <Empty icon={Upload} title="Drop to import" />
        </div>
      )}
      {dialog === "capture" ? (
        <NewCapture projectId={project?.id} versionId={version?.id} />
      ) : (
        <ProjectDialog dialog={dialog} project={project} version={version} />
      )}
    </div>
  );
}
