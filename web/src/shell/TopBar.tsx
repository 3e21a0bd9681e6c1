import {
  Activity,
  Gauge,
  GitCompareArrows,
  LoaderCircle,
  type LucideIcon,
  ScrollText,
  Settings,
} from "lucide-react";
import { useEffect } from "react";
import { Link, useLocation, useRoute } from "wouter";
import { isActive, useJobs } from "../api/jobs";
import { useDevice } from "../api/live";
import { useSnapshots } from "../api/snapshots";
import { joined } from "../lib/format";
import { overviewUrl, setParams, useParam, withParams } from "../lib/url";
import { Button } from "../ui/controls";
import { ChatButton } from "../views/chat/Chat";

const CAPTURE_VIEWS = {
  Overview: "",
  Explorer: "/explorer",
  Questions: "/questions",
  Telemetry: "/telemetry",
  Results: "/results",
};

export function TopBar({ isOnline }: { isOnline: boolean }) {
  const [path] = useLocation();
  const [, route] = useRoute("/captures/:id/*?");
  const snapshot = useSnapshots().data?.find(({ id }) => String(id) === route?.id);
  const running = useJobs().data?.filter(isActive) ?? [];
  const session = useDevice().data?.session;
  const showsJobs = useParam("panel") === "jobs";
  const current = (href: string) => (path === href ? "page" : undefined);

  useEffect(() => {
    document.title = joined(snapshot?.name, "drawscope");
  }, [snapshot?.name]);

  const pageLink = (href: string, Icon: LucideIcon, name: string) => (
    <Link className="button quiet page-link" href={href} title={name} aria-current={current(href)}>
      <Icon />
      {name}
    </Link>
  );
  return (
    <header className="top-bar">
      <Link className="brand row" href="/">
        <img src="/icon.svg" alt="" width={17} height={17} />
        drawscope
      </Link>
      <span className="faint">/</span>
      <Link className="soft" href="/">
        Captures
      </Link>
      {snapshot && (
        <>
          <span className="faint">/</span>
          <span className="current clip">{snapshot.name}</span>
          <nav className="tabs" aria-label="Views">
            {Object.entries(CAPTURE_VIEWS).map(([name, ending]) => {
              const href = overviewUrl(snapshot.id) + ending;
              return (
                <Link key={name} href={href} aria-current={current(href)}>
                  {name}
                </Link>
              );
            })}
          </nav>
        </>
      )}
      <span className="grow" />
      {!isOnline && (
        <span className="badge error" role="alert">
          The server does not answer
        </span>
      )}
      {session && (
        <Link className="badge good" href="/?dialog=capture">
          <span className="current clip">Live: {session.packageActivity}</span>
        </Link>
      )}
      <Button
        tone="quiet"
        aria-pressed={showsJobs}
        onClick={() => setParams({ panel: showsJobs ? null : "jobs" })}
      >
        {running.length ? <LoaderCircle className="spin" /> : <Activity />}
        Jobs
        {running[0] && <span className="number">{running[0].progress}%</span>}
      </Button>
      <ChatButton />
      {pageLink(withParams("/compare", { new: snapshot?.id }), GitCompareArrows, "Compare")}
      {pageLink("/monitor", Gauge, "Monitor")}
      {pageLink("/logs", ScrollText, "Logs")}
      {pageLink("/settings", Settings, "Settings")}
    </header>
  );
}
