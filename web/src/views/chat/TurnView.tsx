import { Check, CircleAlert, LoaderCircle, Minus } from "lucide-react";
import { memo } from "react";
import { Link } from "wouter";
import { count, joined, plural, unbroken, words } from "../../lib/format";
import { withParams } from "../../lib/url";
import { Notice } from "../../ui/states";
import { Answer } from "./Answer";
import { ChartView } from "./ChartView";
import type { Call, Turn } from "./conversation";
import { tokens } from "./tokens";

export const TurnView = memo(function TurnView({ turn, isRunning }: { turn: Turn; isRunning: boolean }) {
  const { question, parts, error, unsupportedFigures: figures, usage, turnsLeftOut } = turn;
  const snapshot = onlySnapshot(turn);
  return (
    <section className="turn stack tight">
      <p className="question">{question}</p>
      {parts.map((part, at) =>
        typeof part === "string" ? (
          part.trim() && <Answer key={at} text={part} snapshot={snapshot} />
        ) : (
          <CallView key={at} call={part} isRunning={isRunning} snapshot={snapshot ?? turn.snapshotIds[0]} />
        ),
      )}
      {isRunning && <LoaderCircle className="spin faint" role="status" aria-label="Answering" />}
      {!!figures?.length && (
        <Notice tone="warning">
          The model's own figures, which no tool gave: {unbroken(figures.join("; "))}
        </Notice>
      )}
      {error === "cancelled" ? (
        <p className="faint">Stopped</p>
      ) : (
        error && <Notice tone="error">{/^https?:/.test(error) ? error : words(error)}</Notice>
      )}
      {usage && (
        <p className="faint small">
          {joined(
            tokens(usage),
            !!turnsLeftOut && `${plural(turnsLeftOut, "earlier turn")} did not fit the context`,
          )}
        </p>
      )}
    </section>
  );
});

function CallView({ call, isRunning, snapshot }: { call: Call; isRunning: boolean; snapshot?: number }) {
  const { name, args, result, error, chart, durationMs } = call;
  const Icon = error ? CircleAlert : result != null ? Check : isRunning ? LoaderCircle : Minus;
  const file = name === "save_report" && parsed(result)?.filename;
  return (
    <>
      <details className="call">
        <summary className="row">
          <Icon className={error ? "bad" : Icon === LoaderCircle ? "spin" : "faint"} />
          <code>{name}</code>
          <span className="faint clip grow">{brief(args)}</span>
          {durationMs != null && <span className="faint number">{count(durationMs)} ms</span>}
        </summary>
        <pre>{indented(args)}</pre>
        {result != null && <pre className={error ? "bad" : ""}>{error ?? indented(result)}</pre>}
      </details>
      {chart && <ChartView chart={chart} />}
      {typeof file === "string" && snapshot != null && (
        <Link className="link" href={withParams(`/captures/${snapshot}/results`, { file })}>
          {file}
        </Link>
      )}
    </>
  );
}

/** The snapshot that a bare "draw 412" must mean. With several in play, a guess could open the wrong draw. */
function onlySnapshot({ snapshotIds, parts }: Turn): number | undefined {
  const calls = parts.filter((part) => typeof part !== "string");
  const named = calls.flatMap((it) =>
    [...it.args.matchAll(/snapshot_id\W+(\d+)/g)].map(([, id]) => Number(id)),
  );
  const comparesTwo = calls.some((it) => it.name === "compare_snapshots");
  const ids = new Set(named.length ? named : snapshotIds);
  return ids.size === 1 && !comparesTwo ? [...ids][0] : undefined;
}

function parsed(json: string | undefined): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json ?? "");
    return value && typeof value === "object" ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

const indented = (json: string) => JSON.stringify(parsed(json), null, 1) ?? json;

const brief = (args: string) =>
  Object.entries(parsed(args) ?? {})
    .map(([name, value]) => `${name}=${String(value)}`)
    .join(" ");
