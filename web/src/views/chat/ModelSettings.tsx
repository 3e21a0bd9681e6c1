import { count } from "../../lib/format";
import { Panel } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { useModels } from "./api";
import { Prompts } from "./Prompts";
import { tokens } from "./tokens";

const ROLES = { llm: "Labels, GLSL, reports", vlm: "Pictures", chat: "Chat" };

export function ModelSettings() {
  const models = useModels();
  return (
    <>
      <Panel title="Models in use" note="Nothing is sent for a role that has no model">
        <Loaded query={models}>
          {(all) => (
            <table className="models">
              <thead>
                <tr>
                  <th>Role</th>
                  <th>Model</th>
                  <th>Used in this project</th>
                </tr>
              </thead>
              <tbody>
                {all.map(({ role, model, endpoint, reason, usage }) => (
                  <tr key={role}>
                    <td>{ROLES[role]}</td>
                    <td className="wrap">
                      {model}
                      <div className="faint">{endpoint ?? reason}</div>
                    </td>
                    <td>
                      Requests: {count(usage.requests)}
                      {usage.cached > 0 && `, and ${count(usage.cached)} saved by the cache`}
                      <div className="faint">{tokens(usage)}</div>
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
        </Loaded>
      </Panel>
      <Prompts />
    </>
  );
}
