/** Saved questions and dashboards. They belong to the project, and run on whichever capture is open. */

import { Bookmark, LayoutDashboard, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api/client";
import {
  addQuestion,
  changeQuestion,
  deleteDashboard,
  deleteQuestion,
  saveDashboard,
  useAnswer,
  useQuestions,
} from "../../api/questions";
import type { Snapshot } from "../../api/snapshots";
import { Button, Field, IconButton } from "../../ui/controls";
import { FormDialog } from "../../ui/dialogs";
import { Panel } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Answer } from "./Answer";

export const CHART_NAMES = { table: "Table", bar_chart: "Bars", pie_chart: "Pie" };
type Chart = keyof typeof CHART_NAMES;
export const CHARTS = Object.keys(CHART_NAMES) as Chart[];

const titleField = (title?: string) => (
  <Field label="Title">
    <input name="title" required defaultValue={title} />
  </Field>
);

export function SaveQuestion({
  model,
  params,
  chart,
}: {
  model: string;
  params: Record<string, unknown>;
  chart: Chart;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button tone="quiet" icon={Bookmark} onClick={() => setOpen(true)}>
        Save as question
      </Button>
      {isOpen && (
        <FormDialog
          title="Save as question"
          action="Save"
          onClose={() => setOpen(false)}
          onSubmit={(field) =>
            addQuestion({ title: field("title"), model_name: model, model_params: params, viz_type: chart })
          }
        >
          {titleField()}
        </FormDialog>
      )}
    </>
  );
}

function useEditing(kind: string, title: string, remove: () => Promise<unknown>) {
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const tools = (
    <div>
      <IconButton icon={Pencil} label={`Edit the ${kind}`} onClick={() => setDialog("edit")} />
      <IconButton icon={Trash2} label={`Delete the ${kind}`} onClick={() => setDialog("delete")} />
      {dialog === "delete" && (
        <FormDialog title={`Delete “${title}”?`} action="Delete" destroys onClose={close} onSubmit={remove}>
          <p className="soft">This cannot be undone.</p>
        </FormDialog>
      )}
    </div>
  );
  return { tools, isEditing: dialog === "edit", close };
}

export function QuestionPanel({
  snapshot,
  question,
  isEditable,
}: {
  snapshot: Snapshot;
  question: Schemas["Question"];
  isEditable?: boolean;
}) {
  const { id, title, model_name: model, model_params: params, viz_type: chart } = question;
  const answer = useAnswer(snapshot.id, model, params);
  const { tools, isEditing, close } = useEditing("question", title, () => deleteQuestion(id));
  const save = (field: (name: string) => string) =>
    changeQuestion(id, {
      title: field("title"),
      viz_type: field("chart") as Chart,
      model_params: model === "sql" ? { sql: field("sql") } : undefined,
    });
  return (
    <Panel title={title} tools={isEditable && tools}>
      <Loaded query={answer}>{(result) => <Answer result={result} chart={chart} />}</Loaded>
      {isEditing && (
        <FormDialog title="Edit the question" action="Save" onClose={close} onSubmit={save}>
          {titleField(title)}
          <Field label="Chart">
            <select name="chart" defaultValue={chart}>
              {CHARTS.map((it) => (
                <option key={it} value={it}>
                  {CHART_NAMES[it]}
                </option>
              ))}
            </select>
          </Field>
          {model === "sql" && (
            <Field label="SQL">
              <textarea
                name="sql"
                className="mono"
                required
                defaultValue={String(params.sql)}
                style={{ height: 140 }}
              />
            </Field>
          )}
        </FormDialog>
      )}
    </Panel>
  );
}

export function DashboardView({
  snapshot,
  dashboard,
}: {
  snapshot: Snapshot;
  dashboard: Schemas["Dashboard"];
}) {
  const { tools, isEditing, close } = useEditing("dashboard", dashboard.title, () =>
    deleteDashboard(dashboard.id),
  );
  return (
    <>
      <div className="row">
        <h1 className="clip grow">{dashboard.title}</h1>
        {tools}
      </div>
      <Loaded query={useQuestions()}>
        {(all) => {
          const questions = dashboard.question_ids.flatMap((id) => all.filter((it) => it.id === id));
          return questions.length ? (
            <div className="panels">
              {questions.map((question, at) => (
                <QuestionPanel key={at} snapshot={snapshot} question={question} />
              ))}
            </div>
          ) : (
            <Empty icon={LayoutDashboard} title="This dashboard is empty">
              Edit it to choose its questions.
            </Empty>
          );
        }}
      </Loaded>
      {isEditing && <DashboardDialog dashboard={dashboard} onClose={close} />}
    </>
  );
}

export function DashboardDialog({
  dashboard,
  onClose,
  onSaved,
}: {
  dashboard?: Schemas["Dashboard"];
  onClose: () => void;
  onSaved?: (id: string) => void;
}) {
  const questions = useQuestions().data ?? [];
  const [chosen, setChosen] = useState(dashboard?.question_ids ?? []);
  const toggle = (id: string) =>
    setChosen(chosen.includes(id) ? chosen.filter((it) => it !== id) : [...chosen, id]);
  async function save(field: (name: string) => string) {
    const saved = await saveDashboard(dashboard?.id, { title: field("title"), question_ids: chosen });
    onSaved?.(saved.id);
  }
  return (
    <FormDialog
      title={dashboard ? "Edit the dashboard" : "New dashboard"}
      action="Save"
      onClose={onClose}
      onSubmit={save}
    >
      {titleField(dashboard?.title)}
      <div className="choices">
        <div className="caption">Questions, in the order that you tick them</div>
        {questions.map(({ id, title }) => (
          <label key={id} className="item">
            <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
            <span className="clip">{title}</span>
          </label>
        ))}
      </div>
    </FormDialog>
  );
}
