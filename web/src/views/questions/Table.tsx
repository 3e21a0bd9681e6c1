import { Link } from "wouter";
import { metricText } from "../../lib/draws";
import { count, decimal } from "../../lib/format";
import { explorerUrl } from "../../lib/url";
import { Cost, Missing } from "../../ui/values";
import { type CategoryTimes, isId, isRoughTime, type Result, type Row, someDraws, unitOf } from "./figures";

const MOST_ROWS = 1000;

export function Table({ result, times }: { result: Result; times: CategoryTimes }) {
  const { columns, rows } = result;
  // The user's own SQL keeps its units, and may be about any capture.
  const isRaw = result.model_name === "sql";
  const align = (type: string) => (type === "string" ? undefined : "number");

  function cell(row: Row, { key, type }: Result["columns"][number]) {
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
    if (isId(key)) return String(value);
    if (key === "dc_count" && !isRaw) return someDraws(result, row, times) ?? count(value);
    const unit = unitOf(result, key);
    if (unit === "ns" && !isRaw) return <Cost value={value} estimated={isRoughTime(row, times)} />;
    if (unit === "ns" && row.method === "estimated")
      return <span className="time estimated">≈ {decimal(value)}</span>;
    if (type === "percent") return `${value.toFixed(1)}%`;
    return isRaw ? decimal(value) : metricText({ unit }, value);
  }

  return (
    <div className="scroll" tabIndex={0}>
      <table className="answer">
        <thead>
          <tr>
            {columns.map(({ key, type, label }) => (
              <th key={key} className={align(type)}>
                {isRaw ? label : label.replace(" (ns)", "")}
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
