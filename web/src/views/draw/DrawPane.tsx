import type { ComponentType } from "react";
import { type Draw, useDraw } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { costsOf, passName } from "../../lib/draws";
import { joined } from "../../lib/format";
import { setParams, useChoice } from "../../lib/url";
import { useKey } from "../../lib/useKey";
import { Tabs } from "../../ui/controls";
import { Boundary, Loaded } from "../../ui/states";
import { Cost } from "../../ui/values";
import { Label } from "./Label";
import { Mesh } from "./Mesh";
import { PaneHead } from "./PaneHead";
import { Pixels } from "./Pixels";
import { Shaders } from "./Shaders";
import { State } from "./State";
import { Summary } from "./Summary";
import { Targets } from "./Targets";
import { Textures } from "./Textures";

export interface DrawProps {
  snapshot: Snapshot;
  draw: Draw;
}

const VIEWS = {
  summary: Summary,
  pixels: Pixels,
  shaders: Shaders,
  textures: Textures,
  mesh: Mesh,
  targets: Targets,
  state: State,
  label: Label,
} satisfies Record<string, ComponentType<DrawProps>>;
const TABS = Object.keys(VIEWS) as (keyof typeof VIEWS)[];

export function DrawPane({ snapshot, apiId }: { snapshot: Snapshot; apiId: number }) {
  const query = useDraw(snapshot.id, apiId);
  const [tab, chooseTab] = useChoice("tab", TABS, "summary");
  const View = VIEWS[tab];
  const step = (by: number) => chooseTab(TABS.at((TABS.indexOf(tab) + by) % TABS.length) ?? tab);
  useKey("[", () => step(-1));
  useKey("]", () => step(1));
  return (
    <Loaded query={query}>
      {(draw) => (
        <div className={query.isPlaceholderData ? "fill stale" : "fill"}>
          <Heading snapshot={snapshot} draw={draw} />
          <Tabs label="About the draw" choices={TABS} value={tab} onChange={chooseTab} />
          <div className="fill" role="tabpanel">
            <Boundary key={`${draw.api_id} ${tab}`}>
              <View snapshot={snapshot} draw={draw} />
            </Boundary>
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Heading({ snapshot, draw }: DrawProps) {
  const { pass, dc_id } = draw;
  const costs = costsOf(snapshot);
  // As the overview and the timeline call it.
  const kind = draw.label?.subcategory;
  const name = draw.markers.at(-1) || (kind ? `${kind} ${draw.api_id}` : draw.name);
  return (
    <PaneHead
      name={name}
      fullName={draw.name}
      share={draw.share}
      cost={
        <Cost
          value={costs.of(draw)}
          inClocks={costs.inClocks}
          estimated={!costs.inClocks && draw.method === "estimated"}
          reason={costs.inClocks ? null : draw.reason}
        />
      }
    >
      {joined(`ID ${dc_id ?? draw.api_id}`, draw.api_name !== name && draw.api_name, draw.category)}
      {pass && (
        <>
          {" · "}
          <button
            type="button"
            className="link"
            title="Show this pass"
            onClick={() => setParams({ pass: pass.pass_id, draw: null })}
          >
            {passName(pass)}
          </button>
        </>
      )}
    </PaneHead>
  );
}
