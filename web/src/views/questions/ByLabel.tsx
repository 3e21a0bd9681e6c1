import { useMetrics } from "../../api/frame";
import { useAnswer } from "../../api/questions";
import type { Snapshot } from "../../api/snapshots";
import { costsOf } from "../../lib/draws";
import { useChoice } from "../../lib/url";
import { Segments, Select } from "../../ui/controls";
import { Panel } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Answer } from "./Answer";
import { SaveQuestion } from "./Saved";

const AGGREGATES = { sum: "Sum", avg: "Mean", median: "Median", min: "Least", max: "Greatest" };
type Aggregate = keyof typeof AGGREGATES;

export function ByLabel({ snapshot }: { snapshot: Snapshot }) {
  const query = useMetrics(snapshot.id);
  const metrics = new Map(query.data?.map((metric) => [metric.key, metric]));
  const [key, chooseMetric] = useChoice(
    "metric",
    [...metrics.keys()],
    costsOf(snapshot).inClocks ? "clocks" : "gpu_ns",
  );
  const metric = metrics.get(key) ?? query.data?.[0];
  // A sum of percentages means nothing.
  const offered = (Object.keys(AGGREGATES) as Aggregate[]).filter(
    (it) => it !== "sum" || metric?.is_additive,
  );
  const [agg, chooseAggregate] = useChoice("aggregate", offered, offered[0] ?? "avg");
  const params = { metric: metric?.key, agg };
  const answer = useAnswer(snapshot.id, "metric_by_category", params, metric != null);
  if (!metric) return <Loaded query={query}>{() => <Empty title="This capture has no metrics" />}</Loaded>;

  const chart = (title: string, type: "bar_chart" | "pie_chart") => (
    <Panel title={title} tools={<SaveQuestion model="metric_by_category" params={params} chart={type} />}>
      <Loaded query={answer}>{(result) => <Answer result={result} chart={type} />}</Loaded>
    </Panel>
  );
  return (
    <>
      <div className="row">
        <Select
          label="Metric"
          choices={[...metrics.keys()]}
          value={metric.key}
          onChange={chooseMetric}
          text={(it) => metrics.get(it)?.name}
        />
        <Segments
          label="Aggregate"
          choices={offered}
          value={agg}
          onChange={chooseAggregate}
          text={(it) => AGGREGATES[it]}
        />
      </div>
      <div className="panels">
        {chart(`${metric.name} by category`, "bar_chart")}
        {agg === "sum" && chart("Shares of the total", "pie_chart")}
      </div>
    </>
  );
}
