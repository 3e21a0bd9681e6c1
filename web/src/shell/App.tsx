import { Compass } from "lucide-react";
import { type ComponentType, useLayoutEffect } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { useEvents } from "../api/events";
import { type Snapshot, useSnapshots } from "../api/snapshots";
import { useTheme } from "../lib/preferences";
import { useParam } from "../lib/url";
import { useKey } from "../lib/useKey";
import { Boundary, Empty, Loaded } from "../ui/states";
import { Compare } from "../views/compare/Compare";
import { ChatDock } from "../views/chat/Chat";
import { Explorer } from "../views/explorer/Explorer";
import { Home } from "../views/home/Home";
import { Logs } from "../views/Logs";
import { Overview } from "../views/overview/Overview";
import { Questions } from "../views/questions/Questions";
import { Results } from "../views/results/Results";
import { Settings } from "../views/settings/Settings";
import { Monitor } from "../views/telemetry/Monitor";
import { Telemetry } from "../views/telemetry/Telemetry";
import { JobPanel } from "./JobPanel";
import { TopBar } from "./TopBar";

const CAPTURE_VIEWS = new Map<string | undefined, ComponentType<{ snapshot: Snapshot }>>([
  [undefined, Overview],
  ["explorer", Explorer],
  ["questions", Questions],
  ["telemetry", Telemetry],
  ["results", Results],
]);

export function App() {
  const isOnline = useEvents();
  const [path] = useLocation();
  const panel = useParam("panel");
  const [theme] = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  useKey("/", () => document.querySelector<HTMLElement>("input[type=search]")?.focus());

  return (
    <>
      <TopBar isOnline={isOnline} />
      <div className="workspace">
        <main className="fill">
          <Boundary key={path}>
            <Switch>
              <Route path="/" component={Home} />
              <Route path="/monitor" component={Monitor} />
              <Route path="/compare" component={Compare} />
              <Route path="/logs" component={Logs} />
              <Route path="/settings" component={Settings} />
              <Route path="/captures/:id/:view?">{({ id, view }) => <Capture id={id} view={view} />}</Route>
              <Route>
                <NotFound title="There is no such page" />
              </Route>
            </Switch>
          </Boundary>
        </main>
        {panel === "jobs" && <JobPanel />}
        <ChatDock />
      </div>
    </>
  );
}

function Capture({ id, view }: { id: string; view: string | undefined }) {
  const snapshots = useSnapshots();
  const View = CAPTURE_VIEWS.get(view);
  if (!View) return <NotFound title="There is no such page" />;
  return (
    <Loaded query={snapshots}>
      {(all) => {
        const snapshot = all.find((it) => String(it.id) === id);
        return snapshot ? (
          <View snapshot={snapshot} />
        ) : (
          <NotFound title={`This project has no capture ${id}`} />
        );
      }}
    </Loaded>
  );
}

function NotFound({ title }: { title: string }) {
  return (
    <Empty
      icon={Compass}
      title={title}
      actions={
        <Link className="button" href="/">
          All captures
        </Link>
      }
    />
  );
}
