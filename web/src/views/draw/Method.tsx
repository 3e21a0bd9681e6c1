import { words } from "../../lib/format";

const METHODS: Record<string, string> = {
  ablation: "the intact pass, with and without this draw",
  elapsed: "a query that sums over tiles",
  timestamp: "consecutive timestamps",
  isolated: "the pass with only this draw, less the pass with none",
  estimated: "a share of a measured group's time",
  imported: "read from another tool's file",
  survey: "timed in undisturbed frames",
  replay: "the pass run again by itself",
  wall_clock: "the time that a software driver spent in the app's calls",
};

/** How a draw or a pass was timed. */
export function Method({ method }: { method: string }) {
  return (
    <>
      {words(method)} <span className="faint">{METHODS[method] && `· ${METHODS[method]}`}</span>
    </>
  );
}
