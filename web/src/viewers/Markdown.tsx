import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const components: Components = {
  a: ({ href, children }) =>
    /^https?:/i.test(href ?? "") ? (
      <a className="link" href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      <span>{children}</span>
    ),
  // A picture would be a request to wherever the text's author likes.
  img: ({ alt }) => <span className="faint">{alt}</span>,
};

/** Builds elements, never HTML: markup in the text is shown as text. */
export default function Markdown({ text }: { text: string }) {
  return (
    <article className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </article>
  );
}
