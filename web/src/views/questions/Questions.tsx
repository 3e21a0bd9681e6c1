import {
  ChartPie,
  ChartScatter,
  Database,
  LayoutDashboard,
  MessageCircleQuestionMark,
  Plus,
} from "lucide-react";
import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useDashboards, useQuestions } from "../../api/questions";
import type { Snapshot } from "../../api/snapshots";
import { useChoice, useParam, withParams } from "../../lib/url";
import { IconButton } from "../../ui/controls";
import { SidebarItem } from "../../ui/layout";
import { ErrorNotice, Loading } from "../../ui/states";
import { ByLabel } from "./ByLabel";
import { Correlation } from "./Correlation";
import { DashboardDialog, DashboardView, QuestionPanel } from "./Saved";
import { Sql } from "./Sql";

const TOOLS = {
  correlation: ["What drives cost", ChartScatter, Correlation],
  labels: ["By label", ChartPie, ByLabel],
  sql: ["SQL", Database, Sql],
} as const;
const TOOL_KEYS = Object.keys(TOOLS) as (keyof typeof TOOLS)[];

const show = (params: Record<string, string>) => navigate(withParams(location.pathname, params));

export function Questions({ snapshot }: { snapshot: Snapshot }) {
  const [questions, dashboards] = [useQuestions(), useDashboards()];
  const [tool] = useChoice("tool", TOOL_KEYS, "correlation");
  const [questionId, dashboardId] = [useParam("question"), useParam("dashboard")];
  const [isAdding, setAdding] = useState(false);
  const question = questions.data?.find(({ id }) => id === questionId);
  const dashboard = dashboards.data?.find(({ id }) => id === dashboardId);
  const isWaiting = (questionId && questions.isPending) || (dashboardId && dashboards.isPending);
  const Tool = TOOLS[tool][2];
  return (
    <div className="split">
      <nav className="sidebar" aria-label="Questions">
        {Object.entries(TOOLS).map(([key, [name, Icon]]) => (
          <SidebarItem
            key={key}
            current={key === tool && !question && !dashboard}
            onClick={() => show({ tool: key })}
          >
            <Icon />
            {name}
          </SidebarItem>
        ))}
        <div className="caption row">
          <span className="grow">Dashboards</span>
          <IconButton icon={Plus} label="New dashboard" onClick={() => setAdding(true)} />
        </div>
        {dashboards.data?.map(({ id, title }) => (
          <SidebarItem key={id} current={id === dashboardId} onClick={() => show({ dashboard: id })}>
            <LayoutDashboard />
            <span className="clip">{title}</span>
          </SidebarItem>
        ))}
        <div className="caption">Saved questions</div>
        {questions.data?.map(({ id, title }) => (
          <SidebarItem key={id} current={id === questionId} onClick={() => show({ question: id })}>
            <MessageCircleQuestionMark />
            <span className="clip">{title}</span>
          </SidebarItem>
        ))}
        <ErrorNotice error={questions.error ?? dashboards.error} />
      </nav>
      <div className="questions">
        {dashboard ? (
          <DashboardView snapshot={snapshot} dashboard={dashboard} />
        ) : question ? (
          <QuestionPanel snapshot={snapshot} question={question} isEditable />
        ) : isWaiting ? (
          <Loading />
        ) : (
          <Tool snapshot={snapshot} />
        )}
      </div>
      {isAdding && (
        <DashboardDialog onClose={() => setAdding(false)} onSaved={(id) => show({ dashboard: id })} />
      )}
    </div>
  );
}
