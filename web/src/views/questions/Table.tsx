import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import { count, decimal } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { Cost, Missing } from "../../ui/values";

type Result = Schemas["ModelResult"];

const MOST_ROWS = 1000;
const IN_NS = " (ns)";

/** `isRough` tells whether a category's time counts as estimated. */
export function Table({ result, isRough }: { result: Result; isRough: (category: unknown) => boolean }) {
  const { columns, rows } = result;
  // The user's own SQL keeps its units, and may be about any capture.
  const isRaw = result.model_name === "sql";
  const align = (type: string) => (type === "string" ? undefined : "number");
  const isTime = (label: string) => !isRaw && label.endsWith(IN_NS);

  function cell(row: Result["rows"][number], { key, type, label }: Result["columns"][number]) {
    const value = row[key];
    if (value == null)
      return isRaw ? (
        <span className="faint">NULL</span>
      ) : (
        <Missing reason={typeof row.reason === "string" ? row.reason : null} />
      );
    if (typeof value !== "number") return String(value);
    const snapshot = isRaw ? row.snapshot_id : result.snapshot_id;
    if (key === "api_id" && typeof snapshot === "number")
      return (
        <Link className="link" href={explorerUrl(snapshot, { draw: value })}>
          {value}
        </Link>
      );
    if (/(^|_)id$/.test(key)) return String(value);
    const estimated =
      key.startsWith("gpu_ns") &&
      (row.method === "estimated" || (!isRaw && key === "gpu_ns_sum" && isRough(row.category)));
    if (isTime(label)) return <Cost value={value} estimated={estimated} />;
    if (estimated) return <span className="time estimated">≈ {decimal(value)}</span>;
    return type === "percent" ? `${value.toFixed(1)}%` : decimal(value);
  }

  return (
    <div className="scroll" tabIndex={0}>
      <table className="answer">
        <thead>
          <tr>
            {columns.map(({ key, type, label }) => (
              <th key={key} className={align(type)}>
                {isTime(label) ? label.slice(0, -IN_NS.length) : label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MOST_ROWS).map((row, at) => (
            <tr key={at}>
              {columns.map((it) => (
                <td key={it.key} className={align(it.type)} title={String(row[it.key] ?? "")}>
                  {cell(row, it)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && (
        <p className="padded faint">
          The first {count(MOST_ROWS)} of {count(rows.length)} rows.
        </p>
      )}
    </div>
  );
}
