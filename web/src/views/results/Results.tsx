import { useMutation } from "@tanstack/react-query";
import { CornerLeftUp, Download, FileText, Folder } from "lucide-react";
import { refresh } from "../../api/events";
import { captureFileUrl, useFiles, writeReport } from "../../api/files";
import type { Snapshot } from "../../api/snapshots";
import { bytes } from "../../lib/format";
import { setParams, useChoice, useParam } from "../../lib/url";
import { Button, Select } from "../../ui/controls";
import { SidebarItem } from "../../ui/layout";
import { Empty, ErrorNotice, Loaded, Notice } from "../../ui/states";
import { Preview } from "./Preview";

const REPORTS = "reports";
const LANGUAGES = { en: "English", zh: "中文" };

export function Results({ snapshot }: { snapshot: Snapshot }) {
  // Relative to the project folder, which is ".".
  const dir = useParam("dir");
  const folder = dir ?? REPORTS;
  const files = useFiles(dir);
  const [language, chooseLanguage] = useChoice("language", ["en", "zh"], "en");
  const name = useParam("file") ?? `snapshot-${snapshot.id}.html`;
  const file = files.data?.find((it) => it.name === name && !it.is_dir);
  const write = useMutation({
    mutationFn: () => writeReport(snapshot.id, language).finally(() => refresh("files")),
  });
  const open = (path: string) => setParams({ dir: path === REPORTS ? null : path, file: null });

  return (
    <div className="split">
      <nav className="sidebar" aria-label="Files" style={{ width: 280 }}>
        <div className="caption clip">
          {folder === "." ? "Project folder" : `Project folder / ${folder.replaceAll("/", " / ")}`}
        </div>
        {folder !== "." && (
          <SidebarItem current={false} onClick={() => open(folder.split("/").slice(0, -1).join("/") || ".")}>
            <CornerLeftUp />
            Up
          </SidebarItem>
        )}
        <Loaded query={files}>
          {(all) =>
            all.map((it) => (
              <SidebarItem
                key={it.name}
                current={it === file}
                onClick={() =>
                  it.is_dir
                    ? open(folder === "." ? it.name : `${folder}/${it.name}`)
                    : setParams({ file: it.name })
                }
              >
                {it.is_dir ? <Folder /> : <FileText />}
                <span className="clip grow" title={it.name}>
                  {it.name}
                </span>
                {!it.is_dir && <span className="number faint">{bytes(it.size)}</span>}
              </SidebarItem>
            ))
          }
        </Loaded>
      </nav>
      <div className="fill">
        <div className="toolbar">
          <Button
            tone="primary"
            icon={FileText}
            disabled={write.isPending}
            onClick={() =>
              write.mutate(undefined, {
                onSuccess: ({ html }) => setParams({ dir: null, file: html.split(/[/\\]/).at(-1) }),
              })
            }
          >
            {write.isPending ? "Writing…" : "Write the report"}
          </Button>
          <Select
            label="Language"
            choices={["en", "zh"]}
            value={language}
            onChange={chooseLanguage}
            text={(it) => LANGUAGES[it]}
          />
          <span className="grow" />
          <a className="button" href={captureFileUrl(snapshot.id)} download>
            <Download />
            Download the capture
          </a>
        </div>
        <ErrorNotice error={write.error} />
        {write.data?.warning && (
          <Notice tone="warning">The report has no narrative: {write.data.warning}</Notice>
        )}
        {file ? (
          <Preview key={file.path} file={file} />
        ) : (
          files.isSuccess && (
            <Empty
              icon={FileText}
              title={files.data.length ? "No file is open" : dir ? "This folder is empty" : "No report yet"}
            >
              {files.data.length ? "Choose one on the left, or write" : "Write"} this capture's report: one
              page to mail, and the same as Markdown.
            </Empty>
          )
        )}
      </div>
    </div>
  );
}
