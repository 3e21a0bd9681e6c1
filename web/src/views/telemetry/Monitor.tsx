import { Pause, Play } from "lucide-react";
import { useState } from "react";
import { type Live, LIVE_SPAN_MS, useLiveTelemetry } from "../../api/telemetry";
import { setParams, useChoice, useParam } from "../../lib/url";
import { Button, Segments } from "../../ui/controls";
import { Facts, Section } from "../../ui/layout";
import { Loaded, Notice } from "../../ui/states";
import { Amount, type Axis, LineChart } from "./LineChart";

const MACHINES = { local: "This machine", android: "Android device" };
const LEVELS = { summary: "Summary", all: "Every core and zone" };

/** A machine's telemetry as it is now. */
export function Monitor() {
  const [machine, setMachine] = useChoice("machine", ["local", "android"], "local");
  const [level, setLevel] = useChoice("show", ["summary", "all"], "summary");
  const serial = useParam("device");
  const [isPaused, setPaused] = useState(false);
  const android = machine === "android";
  const live = useLiveTelemetry({ android, device: android ? serial : undefined }, level === "all", isPaused);

  return (
    <div className="scroll">
      <div className="page stack">
        <div className="row wrap">
          <h1 className="grow">Monitor</h1>
          {android && (
            <input
              aria-label="Serial"
              placeholder="Serial, if there are several"
              defaultValue={serial}
              onBlur={({ currentTarget }) => setParams({ device: currentTarget.value.trim() })}
              onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
            />
          )}
          <Segments
            label="Machine"
            choices={["local", "android"]}
            value={machine}
            onChange={setMachine}
            text={(it) => MACHINES[it]}
          />
          <Segments
            label="Metrics"
            choices={["summary", "all"]}
            value={level}
            onChange={setLevel}
            text={(it) => LEVELS[it]}
          />
          <Button icon={isPaused ? Play : Pause} onClick={() => setPaused(!isPaused)}>
            {isPaused ? "Resume" : "Pause"}
          </Button>
        </div>
        <Loaded query={live}>{(data) => <Charts live={data} />}</Loaded>
      </div>
    </div>
  );
}

function Charts({ live }: { live: Live }) {
  const [pointer, setPointer] = useState<number>();
  const times = live.times_ms.map((ms) => (ms - (live.times_ms.at(-1) ?? 0)) / 1000);
  const longestStep = (8 * live.interval_ms) / 1000;
  const axis: Axis = { from: -LIVE_SPAN_MS / 1000, to: 0, longestStep, pointer, setPointer };
  return (
    <>
      {live.throttled && <Notice tone="warning">Throttled: {live.throttled}</Notice>}
      <div className="line-charts">
        {live.series.map(({ key, name, unit, values }) => (
          <LineChart key={key} line={{ name, unit, times, values }} axis={axis}>
            <Amount value={values.at(-1)} unit={unit} />
          </LineChart>
        ))}
      </div>
      {live.problems.length > 0 && (
        <Section title="What could not be read">
          <Facts facts={live.problems.map(({ key, reason }) => [key, reason])} />
        </Section>
      )}
    </>
  );
}
