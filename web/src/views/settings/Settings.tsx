import { useSettings } from "../../api/settings";
import { RATES, THEMES, useMeasureFor, useRate, useTheme } from "../../lib/preferences";
import { Segments, Select } from "../../ui/controls";
import { Facts, Panel } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { ModelSettings } from "../chat/ModelSettings";
import { ServerSettings } from "./ServerSettings";

/** Keys are in backquotes. */
const KEYS = {
  Search: "`/`, then `↓` goes to the table",
  "Table of draws": "`↑` `↓` `Home` `End` select, `→` `←` open and close",
  "A draw's tabs": "`[` `]`",
  Timeline: "`W` `S` zoom, `A` `D` pan, `0` shows all, the arrows choose, `Enter` opens",
  "Scatter plot": "The arrows choose a point, `Enter` opens its draw",
  "Picture and mesh": "`+` `−` zoom, the arrows pan, `0` fits; `Shift` and the arrows turn a mesh",
  "SQL and shader edits": "`Ctrl` `Enter` runs",
};
const SECONDS = ["", "2", "5", "10", "30", "60", "120"];

export function Settings() {
  const [theme, chooseTheme] = useTheme();
  const [rate, chooseRate] = useRate();
  const [measureFor, chooseMeasureFor] = useMeasureFor();
  const server = useSettings();
  return (
    <div className="scroll">
      <div className="page narrow stack settings">
        <h1>Settings</h1>
        <Panel title="This browser">
          <div className="padded">
            <Facts
              facts={[
                ["Theme", <Segments label="Theme" choices={THEMES} value={theme} onChange={chooseTheme} />],
                [
                  "Frame budget",
                  <Segments
                    label="Frame budget"
                    choices={RATES}
                    value={rate}
                    onChange={chooseRate}
                    text={(it) => `${it} Hz`}
                  />,
                ],
                [
                  "Measure a capture for",
                  <Select
                    label="Measure a capture for"
                    choices={SECONDS}
                    value={String(measureFor ?? "")}
                    onChange={chooseMeasureFor}
                    text={(it) => (it ? `At most ${it} s` : "The server's default")}
                  />,
                ],
              ]}
            />
          </div>
        </Panel>
        <Loaded query={server}>{(it) => <ServerSettings server={it} models={<ModelSettings />} />}</Loaded>
        <Panel title="Keyboard">
          <div className="padded">
            <Facts
              facts={Object.entries(KEYS).map(([name, text]) => [
                name,
                text.split("`").map((part, at) => (at % 2 ? <kbd key={at}>{part}</kbd> : part)),
              ])}
            />
          </div>
        </Panel>
      </div>
    </div>
  );
}
