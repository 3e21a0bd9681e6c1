import { Download, File } from "lucide-react";
import { downloadUrl, type FileEntry, fileUrl, useFileText } from "../../api/files";
import { bytes, date, joined } from "../../lib/format";
import { Boundary, Empty, Loaded } from "../../ui/states";
import { ImageViewer } from "../../viewers/ImageViewer";
import { CodeEditor, Markdown, MeshViewer } from "../../viewers/lazy";
import type { Syntax } from "../../viewers/syntaxes";

const MOST_TEXT_BYTES = 16 << 20;
const PICTURES = ["png", "jpg", "jpeg", "bmp"];
const SYNTAXES = new Map<string, Syntax>([
  ["json", "json"],
  ["sql", "sql"],
  ["glsl", "shader"],
  ["hlsl", "shader"],
  ["disasm", "assembly"],
  ...["md", "obj", "csv", "txt", "log", "toml"].map((it): [string, Syntax] => [it, "text"]),
]);

export function Preview({ file }: { file: FileEntry }) {
  return (
    <>
      <div className="toolbar">
        <h2 className="clip">{file.name}</h2>
        <span className="faint grow">
          {joined(bytes(file.size), file.modified != null && date(file.modified * 1000))}
        </span>
        <a className="button quiet" href={downloadUrl(file)} download>
          <Download />
          Download
        </a>
      </div>
      <Boundary>
        <Contents file={file} />
      </Boundary>
    </>
  );
}

function Contents({ file }: { file: FileEntry }) {
  if (file.ext === "html")
    return <iframe className="preview" title={file.name} sandbox="" src={fileUrl(file)} />;
  if (PICTURES.includes(file.ext)) return <ImageViewer src={fileUrl(file)} alt={file.name} />;
  const syntax = SYNTAXES.get(file.ext);
  if (syntax && file.size <= MOST_TEXT_BYTES) return <Text file={file} syntax={syntax} />;
  return (
    <Empty icon={File} title="No preview">
      {syntax
        ? `Text over ${bytes(MOST_TEXT_BYTES)} is not shown.`
        : "This kind of file can only be downloaded."}
    </Empty>
  );
}

function Text({ file, syntax }: { file: FileEntry; syntax: Syntax }) {
  return (
    <Loaded query={useFileText(file)}>
      {(text) => {
        if (file.ext === "md")
          return (
            <div className="scroll" tabIndex={0}>
              <Markdown text={text} />
            </div>
          );
        return file.ext === "obj" ? (
          <MeshViewer obj={text} style="solid" />
        ) : (
          <CodeEditor label={file.name} text={text} syntax={syntax} />
        );
      }}
    </Loaded>
  );
}
