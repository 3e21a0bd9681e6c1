import { useQuery } from "@tanstack/react-query";
import { api, data } from "../api/client";
import { RATES, THEMES, useMeasureFor, useRate, useTheme } from "../lib/preferences";
import { Segments, Select } from "../ui/controls";
import { Facts, Panel } from "../ui/layout";
import { Loaded } from "../ui/states";

const SECONDS = ["", "2", "5", "10", "30", "60", "120"];

export function Settings() {
  const [theme, chooseTheme] = useTheme();
  const [rate, chooseRate] = useRate();
  const [measureFor, chooseMeasureFor] = useMeasureFor();
  const server = useQuery({ queryKey: ["settings"], queryFn: () => data(api.GET("/api/settings")) });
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
                    text={(it) => (it ? `At most ${it} s` : "As the server says")}
                  />,
                ],
              ]}
            />
          </div>
        </Panel>
        <Panel
          title="Server"
          note="Read when it starts, from flags, the environment, .env and the config file"
          tools={
            <a className="button quiet" href="/api/docs" target="_blank">
              API reference
            </a>
          }
        >
          <Loaded query={server}>
            {({ version, project_dir, has_token, program, settings }) => (
              <>
                <div className="padded">
                  <Facts
                    facts={[
                      ["Version", version],
                      ["Project folder", <code>{project_dir}</code>],
                      [
                        "This browser may launch",
                        has_token ? (
                          "Any program: it has the token"
                        ) : program.length ? (
                          <>
                            The demo, and <code>{program.join(" ")}</code>
                          </>
                        ) : (
                          "Only the demo: it has no token"
                        ),
                      ],
                    ]}
                  />
                </div>
                <table>
                  <thead>
                    <tr>
                      <th>Setting</th>
                      <th>Value</th>
                      <th>From</th>
                    </tr>
                  </thead>
                  <tbody>
                    {settings.map((it) => (
                      <tr key={it.name}>
                        <td>
                          <code>{it.name}</code>
                          <div className="faint">{it.description}</div>
                        </td>
                        <td className="mono wrap soft">
                          {it.is_secret && it.is_set ? "Hidden" : (it.value ?? "Not set")}
                        </td>
                        <td className="faint wrap">{it.source}</td>
                      </tr>
                    ))}
                  </tbody>
                </table>
              </>
            )}
          </Loaded>
        </Panel>
        <Panel title="Keyboard">
          <div className="padded">
            <Facts
              facts={[
                ["Search", <kbd>/</kbd>],
                [
                  "Table of draws",
                  <>
                    <kbd>↑</kbd> <kbd>↓</kbd> <kbd>Home</kbd> <kbd>End</kbd> select, <kbd>→</kbd> <kbd>←</kbd>{" "}
                    open and close
                  </>,
                ],
                [
                  "Timeline",
                  <>
                    <kbd>W</kbd> <kbd>S</kbd> zoom, <kbd>A</kbd> <kbd>D</kbd> pan, <kbd>0</kbd> shows all
                  </>,
                ],
                [
                  "Picture",
                  <>
                    <kbd>+</kbd> <kbd>−</kbd> zoom, the arrows pan, <kbd>0</kbd> fits
                  </>,
                ],
                [
                  "SQL and shader edits",
                  <>
                    <kbd>Ctrl</kbd> <kbd>Enter</kbd> runs
                  </>,
                ],
              ]}
            />
          </div>
        </Panel>
      </div>
    </div>
  );
}
