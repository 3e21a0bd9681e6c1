/** A model's Markdown. Its only links are to draws: any other could carry data away. */

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Link } from "wouter";
import { drawsQuery } from "../../api/frame";
import { useSnapshots } from "../../api/snapshots";
import { explorerUrl } from "../../lib/url";

/** What is used here of a Markdown syntax tree. */
interface Node {
  type: string;
  value?: string;
  url?: string;
  children?: Node[];
}

const NAMED = /\b((?:draw(?: call)?|dispatch|DC|api_id)[ =:#]{1,3}\d+)(?![\w%]|[.,]\d)/i;
const ID_HEADING = /^(draw( call| id)?|dc|api[ _]id)$/i;

const components: Components = {
  a: ({ href, children }) => {
    const [, snapshot, draw] = /^draw:(\d+)\/(\d+)$/.exec(href ?? "") ?? [];
    return draw ? (
      <DrawLink snapshot={Number(snapshot)} draw={Number(draw)}>
        {children}
      </DrawLink>
    ) : (
      <span>{children}</span>
    );
  },
  img: ({ alt }) => <span className="faint">{alt}</span>,
};

/** `snapshot` is the one that a draw is in unless the text says otherwise. */
export function Answer({ text, snapshot }: { text: string; snapshot: number | undefined }) {
  const linker = () => (tree: Node) => void (snapshot != null && linkDraws(tree, snapshot));
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm, linker]} components={components} urlTransform={(url) => url}>
        {text}
      </ReactMarkdown>
    </div>
  );
}

/** A draw that does not exist stays text. */
function DrawLink({ snapshot, draw, children }: { snapshot: number; draw: number; children: ReactNode }) {
  const enabled = !!useSnapshots().data?.some(({ id }) => id === snapshot);
  const exists = useQuery({ ...drawsQuery(snapshot), enabled }).data?.api_id.includes(draw);
  return exists ? (
    <Link className="link" href={explorerUrl(snapshot, { draw })}>
      {children}
    </Link>
  ) : (
    <span>{children}</span>
  );
}

/** Links "draw 412" in text, and the numbers in a table's column of draws. */
function linkDraws(node: Node, snapshot: number) {
  const link = (value: string): Node => ({
    type: "link",
    url: `draw:${snapshot}/${/\d+$/.exec(value)?.[0]}`,
    children: [{ type: "text", value }],
  });
  if (!node.children || node.type === "link") return;
  if (node.type === "table") {
    const [headings = [], ...rows] = node.children.map((row) => row.children ?? []);
    const column = headings.findIndex((cell) => ID_HEADING.test(plain(cell)));
    for (const cell of rows.map((row) => row[column]))
      if (cell && /^#?\d+$/.test(plain(cell)) && cell.children?.[0]?.type !== "link")
        cell.children = [link(plain(cell))];
  }
  node.children.forEach((child) => linkDraws(child, snapshot));
  node.children = node.children.flatMap((child) =>
    child.type === "text"
      ? plain(child)
          .split(NAMED)
          .map((value, at) => (at % 2 ? link(value) : { type: "text", value }))
      : child,
  );
}

const plain = (node: Node): string => node.value ?? node.children?.map(plain).join("") ?? "";
