import { setParams } from "../../lib/url";
import { Picture } from "../../viewers/Picture";

/** A small picture in a summary, which leads to the tab that shows it large. */
export function Preview({
  name,
  src,
  params,
}: {
  name: string;
  src: string;
  params: Parameters<typeof setParams>[0];
}) {
  return (
    <button
      type="button"
      className="preview-picture"
      aria-label={`Enlarge: ${name}`}
      onClick={() => setParams(params)}
    >
      <Picture src={src} alt="" />
      <span className="caption">{name}</span>
    </button>
  );
}
