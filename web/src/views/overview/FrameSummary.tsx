import { useMutation } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { thumbnailUrl } from "../../api/pictures";
import { changeSnapshot, type Snapshot } from "../../api/snapshots";
import { date, duration, joined, percent, plural, words } from "../../lib/format";
import { RATES, useRate } from "../../lib/preferences";
import { IconButton, Segments } from "../../ui/controls";
import { ErrorNotice } from "../../ui/states";
import { FrameCost, intervalText, Meter } from "../../ui/values";
import { Picture } from "../../viewers/Picture";

export function FrameSummary({ snapshot }: { snapshot: Snapshot }) {
  const [rate, chooseRate] = useRate();
  const turn = useMutation({
    mutationFn: () => changeSnapshot(snapshot.id, { rotation: (snapshot.rotation + 90) % 360 }),
  });
  const [ns, interval] = [snapshot.gpu_ns, intervalText(snapshot)];
  const budget = 1e9 / Number(rate);
  const screenshot = thumbnailUrl(snapshot);
  return (
    <section className="panel overview-top" aria-label="Frame">
      {screenshot && (
        <div className="screenshot">
          <Picture src={screenshot} alt="Screenshot" />
          <IconButton icon={RotateCw} label="Turn the screenshot" onClick={() => turn.mutate()} />
        </div>
      )}
      <div className="frame-summary stack">
        <div className="stack tight">
          <div className="row">
            <h1 className="clip">{snapshot.name}</h1>
            {snapshot.is_software && (
              <span className="badge warning" title="A software driver's times say little of any GPU's.">
                Software driver
              </span>
            )}
            <span className="grow" />
            <span className="faint number">{snapshot.captured_at && date(snapshot.captured_at)}</span>
          </div>
          <p className="soft wrap">
            {joined(
              snapshot.app,
              snapshot.device_model,
              snapshot.gpu,
              snapshot.api,
              plural(snapshot.draw_count, "draw"),
              plural(snapshot.pass_count, "pass", "passes"),
            )}
          </p>
        </div>
        <ErrorNotice error={turn.error} />
        <div className="stack">
          <div className="row readout">
            <span className="figure">
              <FrameCost snapshot={snapshot} />
            </span>
            {ns != null && (
              <>
                <span className={`badge ${ns > budget ? "error" : "good"}`}>
                  {ns > budget
                    ? `${duration(ns - budget)} over budget`
                    : `${percent(ns / budget)} of the budget`}
                </span>
                <span className="faint clip grow">
                  {joined("GPU time", interval && `95% interval ${interval}`, snapshot.reason)}
                </span>
                <Segments
                  label="Budget"
                  choices={RATES}
                  value={rate}
                  onChange={chooseRate}
                  text={(it) => `${it} Hz`}
                />
              </>
            )}
          </div>
          {ns == null ? (
            <p className="faint">No frame time to set against a budget. {words(snapshot.reason ?? "")}</p>
          ) : (
            <Budget ns={ns} budget={budget} />
          )}
        </div>
      </div>
    </section>
  );
}

function Budget({ ns, budget }: { ns: number; budget: number }) {
  const full = Math.max(ns, budget * 1.25);
  const left = `${(budget / full) * 100}%`;
  return (
    <div className="budget">
      <Meter share={ns / full} />
      {ns > budget && <span className="excess" style={{ left, width: `${((ns - budget) / full) * 100}%` }} />}
      <span className="limit caption" style={{ left }}>
        {duration(budget)} budget
      </span>
    </div>
  );
}
