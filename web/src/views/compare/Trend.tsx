import { TrendingUp } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import type { Snapshot } from "../../api/snapshots";
import { ticks } from "../../charts/scale";
import { joined, marked, plural } from "../../lib/format";
import { useChoice } from "../../lib/url";
import { useSize } from "../../lib/useSize";
import { Select } from "../../ui/controls";
import { Panel, Section } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { compareUrl, cost, useTrend } from "./api";

const MARGIN = { left: 64, right: 16, top: 22, bottom: 26 };
const HEIGHT = 200;
const LABEL_PX = 90;

/** It opens on the project of `side`. */
export function Trend({ snapshots, side }: { snapshots: Snapshot[]; side: string | undefined }) {
  const names = new Map(snapshots.map((it) => [it.project_id, it.project ?? ""]));
  const own = snapshots.find((it) => String(it.id) === side?.split(",").at(-1)) ?? snapshots[0];
  const [project, setProject] = useChoice("project", [...names.keys()], own?.project_id ?? "");
  if (!project) return null;
  const choice = { choices: [...names.keys()], value: project, onChange: setProject };
  return (
    <Panel
      title="Trend"
      note="The frame's cost, drift included. Choose a version to compare it with the one before."
      tools={<Select label="Project" {...choice} text={(id) => names.get(id)} />}
    >
      <Charts project={project} />
    </Panel>
  );
}

function Charts({ project }: { project: string }) {
  return (
    <Loaded query={useTrend(project)}>
      {({ series, left_out: leftOut }) => {
        const lines = series.filter((it) => it.points.length > 1);
        if (!lines.length)
          return (
            <Empty icon={TrendingUp} title="No trend yet">
              It takes captures of one app on one device in two versions. File them under versions, or record
              with --version.
            </Empty>
          );
        return lines.map((it, at) => (
          <Section
            key={at}
            title={it.app ?? "Frame"}
            note={joined(
              it.device_model,
              it.gpu,
              it.driver,
              at === 0 &&
                leftOut > 0 &&
                `${plural(leftOut, "capture")} left out: spikes, throttled, partial or untimed`,
            )}
          >
            <Chart series={it} />
          </Section>
        ));
      }}
    </Loaded>
  );
}

function Chart({ series: { points, unit } }: { series: Schemas["TrendSeries"] }) {
  const [frame, { width }] = useSize<HTMLDivElement>();
  const [right, bottom] = [Math.max(width, 200) - MARGIN.right, HEIGHT - MARGIN.bottom];
  const most = 1.05 * Math.max(...points.map((it) => it.cost_high));
  const step = (right - MARGIN.left) / points.length;
  const across = (at: number) => MARGIN.left + (at + 0.5) * step;
  const down = (value: number) => bottom - (value / most) * (bottom - MARGIN.top);
  const every = Math.ceil(LABEL_PX / step);
  const letters = Math.floor((every * step) / 7);

  return (
    <div className="trend" ref={frame}>
      <svg height={HEIGHT} width="100%">
        {ticks(0, most, 4).map((tick) => (
          <g key={tick} transform={`translate(0 ${down(tick)})`}>
            <line x1={MARGIN.left} x2={right} />
            <text x={MARGIN.left - 8} dy="4" textAnchor="end">
              {tick ? cost(tick, unit) : 0}
            </text>
          </g>
        ))}
        <polyline points={points.map((it, at) => `${across(at)},${down(it.cost)}`).join(" ")} />
        {points.map((point, at) => {
          const { version, snapshot_ids: ids } = point;
          const figure = marked(point.is_rough, cost(point.cost, unit));
          const said = joined(
            `${version}: ${figure}`,
            point.cost_low < point.cost_high &&
              `${cost(point.cost_low, unit)} to ${cost(point.cost_high, unit)}`,
            plural(point.draw_count, "draw"),
            plural(ids.length, "capture"),
          );
          const [before, after] = at ? [points[at - 1], point] : [point, points[1]];
          const href = compareUrl(before?.snapshot_ids ?? [], after?.snapshot_ids ?? []);
          return (
            <Link key={version} href={href} aria-label={said}>
              <g transform={`translate(${across(at)} 0)`}>
                <title>{said}</title>
                <rect x={-step / 2} width={step} height={HEIGHT} />
                <line className="range" y1={down(point.cost_low)} y2={down(point.cost_high)} />
                <circle cy={down(point.cost)} r="4" />
                {(points.length - 1 - at) % every === 0 && (
                  <>
                    <text className="value" y={down(point.cost_high) - 8} textAnchor="middle">
                      {figure}
                    </text>
                    <text y={bottom + 17} textAnchor="middle">
                      {version.length > letters ? `${version.slice(0, letters - 1)}…` : version}
                    </text>
                  </>
                )}
              </g>
            </Link>
          );
        })}
      </svg>
    </div>
  );
}
