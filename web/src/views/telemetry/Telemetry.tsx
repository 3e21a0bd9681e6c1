import { Thermometer } from "lucide-react";
import { useState } from "react";
import type { Snapshot } from "../../api/snapshots";
import { useTelemetry } from "../../api/telemetry";
import { decimal, joined } from "../../lib/format";
import { Empty, Loaded } from "../../ui/states";
import { Amount, type Axis, LineChart } from "./LineChart";
import { Throttled } from "./Throttled";

/** What was sampled beside a capture, or came with an import. */
export function Telemetry({ snapshot }: { snapshot: Snapshot }) {
  const [pointer, setPointer] = useState<number>();
  return (
    <Loaded query={useTelemetry(snapshot)}>
      {({ series, samples, measured_s }) => {
        if (!series.length) {
          return (
            <Empty icon={Thermometer} title="This capture has no telemetry">
              Loads, clocks, temperatures and power are sampled while a frame is recorded.
            </Empty>
          );
        }
        const ends = samples.flatMap(({ times_s }) => [times_s[0] ?? 0, times_s.at(-1) ?? 0]);
        const axis: Axis = {
          from: Math.min(0, ...ends),
          to: Math.max(measured_s ?? 0, ...ends),
          // An import's series keep to no rate, and a long one has been thinned.
          longestStep: measured_s == null ? Infinity : Math.max(1.5, measured_s / 100),
          marked: measured_s == null ? undefined : [0, measured_s],
          pointer,
          setPointer,
        };
        return (
          <div className="scroll">
            <div className="page stack">
              <Throttled snapshot={snapshot} />
              {measured_s != null && (
                <p className="soft">
                  The frame was measured in the shaded {decimal(measured_s)} s, and each mean is of that time.
                </p>
              )}
              <div className="line-charts">
                {series.map(({ series_id, name, process, unit, mean }) => {
                  const { times_s: times = [], values = [] } = samples[series_id] ?? {};
                  const line = { name: joined(name, process), unit: unit ?? "", times, values };
                  return (
                    <LineChart key={series_id} line={line} axis={axis}>
                      <Amount value={mean} unit={line.unit} note="mean" />
                    </LineChart>
                  );
                })}
              </div>
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
