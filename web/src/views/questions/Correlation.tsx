import { ChartScatter } from "lucide-react";
import { useMemo } from "react";
import { navigate } from "wouter/use-browser-location";
import { useDraws, useMetrics } from "../../api/frame";
import { useAnswer } from "../../api/questions";
import type { Snapshot } from "../../api/snapshots";
import { Bars } from "../../charts/Bars";
import { Scatter } from "../../charts/Scatter";
import { categoryColor } from "../../lib/colors";
import { costsOf, isEstimated, metricText, textAt, titleOf } from "../../lib/draws";
import { plural, short } from "../../lib/format";
import { explorerUrl, setParams, useChoice, useParam } from "../../lib/url";
import { Segments, Select } from "../../ui/controls";
import { Empty, Loaded } from "../../ui/states";
import { Category } from "../../ui/values";
import { SaveQuestion } from "./Saved";

const AXES = ["linear", "log"] as const;

export function Correlation({ snapshot }: { snapshot: Snapshot }) {
  const [category, asked] = [useParam("category"), useParam("metric")];
  const categories = useDraws(snapshot.id).data?.category.values ?? [];
  const [axes, chooseAxes] = useChoice("axes", AXES, "linear");
  const costs = costsOf(snapshot);
  const params = { category, against: costs.inClocks ? "clocks" : "gpu_ns" };
  const answer = useAnswer(snapshot.id, "metric_correlation", params);
  return (
    <section className="panel tall" aria-label="What drives cost">
      <header>
        <h2>What drives cost</h2>
        <span className="faint clip grow">
          R² of each metric against {costs.inClocks ? "clocks" : "GPU time"}, over the measured draws
        </span>
        <Select
          label="Category"
          choices={["", ...categories.toSorted()]}
          value={category ?? ""}
          text={(it) => it || "All categories"}
          onChange={(category) => setParams({ category })}
        />
        <SaveQuestion model="metric_correlation" params={params} chart="bar_chart" />
      </header>
      <Loaded query={answer}>
        {({ rows }) => {
          const chosen = rows.find((row) => row.metric === asked) ?? rows[0];
          if (!chosen)
            return (
              <Empty icon={ChartScatter} title="Too few measured draws">
                R² needs a metric that varies, on ten measured draws in a frame or three in a category.
              </Empty>
            );
          return (
            <div className="correlation">
              <div className="scroll">
                <Bars
                  full={1}
                  bars={rows.map((row) => ({
                    name: String(row.name),
                    value: Number(row.r2),
                    text: Number(row.r2).toFixed(2),
                    // Metrics are known for different draws, and a few fit a line easily.
                    aside: plural(Number(row.n), "draw"),
                    color: "var(--accent)",
                    selected: row === chosen,
                    onClick: () => setParams({ metric: String(row.metric) }),
                  }))}
                />
              </div>
              <div className="fill">
                <div className="plot-note row">
                  <p className="soft grow">
                    r = {Number(chosen.r).toFixed(2)} over {plural(Number(chosen.n), "draw")}.{" "}
                    <span className="faint">
                      A point opens its draw.
                      {!costs.inClocks && " Hollow ones are estimates, and not counted."}
                      {axes === "log" && " Values of zero or less cannot be shown."}
                    </span>
                  </p>
                  <Segments label="Axes" choices={AXES} value={axes} onChange={chooseAxes} />
                </div>
                <Plot
                  snapshot={snapshot}
                  metricKey={String(chosen.metric)}
                  category={category}
                  isLog={axes === "log"}
                />
              </div>
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

function Plot({
  snapshot,
  metricKey,
  category,
  isLog,
}: {
  snapshot: Snapshot;
  metricKey: string;
  category: string | undefined;
  isLog: boolean;
}) {
  const [draws, metrics] = [useDraws(snapshot.id), useMetrics(snapshot.id)];
  const metric = metrics.data?.find(({ key }) => key === metricKey);
  const costs = useMemo(() => costsOf(snapshot), [snapshot]);
  const points = useMemo(() => {
    const all = draws.data;
    return (all?.api_id ?? []).flatMap((id, draw) => {
      const [x, y] = [metric?.values[draw], all && costs.of(all)[draw]];
      if (!all || x == null || y == null || (isLog && (x <= 0 || y <= 0))) return [];
      const own = textAt(all.category, draw);
      if (category && own !== category) return [];
      return {
        id,
        x,
        y,
        name: titleOf(all, draw),
        category: own,
        color: categoryColor(own),
        estimated: !costs.inClocks && isEstimated(all, draw),
      };
    });
  }, [draws.data, metric, costs, category, isLog]);
  return (
    <Loaded<unknown> query={draws.isSuccess ? metrics : draws}>
      {() =>
        metric && (
          <>
            <Scatter
              points={points}
              isLog={isLog}
              x={{
                name: metric.name,
                text: (value) =>
                  ["count", "cycles"].includes(metric.unit ?? "") ? short(value) : metricText(metric, value),
              }}
              y={{ name: costs.name, text: (value) => (value ? costs.text(value) : "0") }}
              onOpen={({ id }) => navigate(explorerUrl(snapshot.id, { draw: id }))}
            />
            <div className="row wrapping details padded soft">
              {[...new Set(points.map((it) => it.category))].sort().map((name) => (
                <Category key={name ?? ""} name={name} />
              ))}
            </div>
          </>
        )
      }
    </Loaded>
  );
}
