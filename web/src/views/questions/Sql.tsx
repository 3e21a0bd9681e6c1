import { Database, Play } from "lucide-react";
import { useAnswer } from "../../api/questions";
import type { Snapshot } from "../../api/snapshots";
import { plural } from "../../lib/format";
import { setParams, useChoice, useParam } from "../../lib/url";
import { useDraft } from "../../lib/useDraft";
import { Button, Segments } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Boundary, Empty, ErrorNotice, Loaded } from "../../ui/states";
import { CodeEditor } from "../../viewers/lazy";
import { Answer } from "./Answer";
import { CHART_NAMES, CHARTS, SaveQuestion } from "./Saved";

const example = (cost: string) => `SELECT category, count(*) AS draws, sum(${cost}) AS ${cost}
FROM draws
WHERE snapshot_id = {snapshot_id}
GROUP BY category
ORDER BY 3 DESC`;

export function Sql({ snapshot }: { snapshot: Snapshot }) {
  const sql = useParam("sql");
  const [chart, chooseChart] = useChoice("chart", CHARTS, "table");
  // What is typed belongs to the query that was run last, so going back shows the earlier text.
  const [draft, setDraft] = useDraft<{ after?: string; text: string }>("sql");
  const text =
    draft && draft.after === sql
      ? draft.text
      : (sql ?? example(snapshot.cost_unit === "clocks" ? "clocks" : "gpu_ns"));
  const answer = useAnswer(snapshot.id, "sql", { sql }, sql != null);
  function run() {
    setDraft(null);
    if (text === sql) void answer.refetch();
    else setParams({ sql: text });
  }
  return (
    <>
      <Panel
        title="SQL"
        note="Read-only. {snapshot_id} stands for this capture. Start from the views draws, passes and findings."
        tools={
          <Button tone="primary" icon={Play} title="Ctrl+Enter" onClick={run}>
            Run
          </Button>
        }
      >
        <div className="sql">
          <Boundary>
            <CodeEditor
              label="SQL"
              text={text}
              syntax="sql"
              onChange={(text) => setDraft({ after: sql, text })}
              onRun={run}
            />
          </Boundary>
        </div>
      </Panel>
      <section className="panel tall" aria-label="Result">
        <header>
          <h2>Result</h2>
          <span className="faint grow">{answer.isSuccess && plural(answer.data.rows.length, "row")}</span>
          <Segments
            label="Chart"
            choices={CHARTS}
            value={chart}
            onChange={chooseChart}
            text={(it) => CHART_NAMES[it]}
          />
          {answer.isSuccess && <SaveQuestion model="sql" params={{ sql }} chart={chart} />}
        </header>
        {sql == null ? (
          <Empty icon={Database} title="Run a query">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd>
          </Empty>
        ) : answer.error ? (
          <div className="padded">
            <ErrorNotice error={answer.error} />
          </div>
        ) : (
          <Loaded query={answer}>{(result) => <Answer result={result} chart={chart} />}</Loaded>
        )}
      </section>
    </>
  );
}
