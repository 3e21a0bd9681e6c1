import { ChevronsDownUp, ChevronsUpDown, SearchX } from "lucide-react";
import { useMemo } from "react";
import type { Schemas } from "../../api/client";
import { useDraw, useMetrics } from "../../api/frame";
import type { Snapshot } from "../../api/snapshots";
import { costsOf, type Draws } from "../../lib/draws";
import { count, plural } from "../../lib/format";
import { sorted } from "../../lib/sorting";
import { setParams, useChoice, useParam } from "../../lib/url";
import { Button, IconButton, Select, Tabs } from "../../ui/controls";
import { Empty, ErrorNotice } from "../../ui/states";
import { type Column, COLUMN_SETS, columnsOf } from "./columns";
import { DrawTable } from "./DrawTable";
import { clearFilter, Filters, useFilter } from "./Filters";
import { useFolds } from "./folds";
import { filtered, flattened, grouped, GROUPINGS, type Row } from "./rows";

interface Props {
  snapshot: Snapshot;
  draws: Draws;
  passes: Schemas["PassRow"][];
  apiId: number | undefined;
}

const GROUPING_NAMES = {
  none: "Flat list",
  pass: "Tree of passes",
  category: "By category",
  pipeline: "By pipeline",
};

export function DrawList({ snapshot, draws, passes, apiId }: Props) {
  const [set, chooseSet] = useChoice("columns", COLUMN_SETS, "params");
  const [grouping] = useChoice("group", GROUPINGS, "none");
  const filter = useFilter(snapshot.id);
  const metrics = useMetrics(snapshot.id, set === "metrics");
  const folds = useFolds();

  const costs = useMemo(() => costsOf(snapshot), [snapshot]);
  const costValues = costs.of(draws);
  const columns = useMemo(
    // The column that the draws are grouped by would only repeat each group's name.
    () => columnsOf(set, draws, costs, passes, metrics.data ?? []).filter(({ key }) => key !== grouping),
    [set, draws, costs, passes, metrics.data, grouping],
  );

  // "-key" is descending. A list starts with the costliest, and a tree in execution order.
  const asked = useParam("sort");
  const isKnown = columns.some(({ key }) => key === asked?.replace(/^-/, ""));
  const sortText = asked && isKnown ? asked : grouping === "pass" ? "id" : "-cost";
  const sort = { key: sortText.replace(/^-/, ""), isDescending: sortText.startsWith("-") };

  const kept = useMemo(() => filtered(draws, costValues, filter), [draws, costValues, filter]);
  const tree = useMemo(() => {
    const values = columns.find(({ key }) => key === sort.key)?.values() ?? [];
    const byCost = ["cost", "share"].includes(sort.key) ? (sort.isDescending ? -1 : 1) : 0;
    return grouped(sorted(kept, values, sort.isDescending), draws, costValues, passes, grouping, byCost);
  }, [kept, columns, sort.key, sort.isDescending, draws, costValues, passes, grouping]);
  const calls = useMemo(() => {
    const open = set === "params" ? folds.withCalls.map((id) => draws.api_id.indexOf(id)) : [];
    return new Map(open.map((draw) => [draw, draws.state_call_count[draw] ?? 0]));
  }, [folds, set, draws]);
  const rows = useMemo(() => flattened(tree, folds.isGroupOpen, calls), [tree, folds, calls]);
  const selected = apiId == null ? -1 : draws.api_id.indexOf(apiId);

  function isOpen(row: Row) {
    if (row.group) return folds.isGroupOpen(row.group.key);
    return set === "params" && row.call == null && draws.state_call_count[row.draw]
      ? calls.has(row.draw)
      : undefined;
  }

  function sortBy({ key, isNumber }: Column) {
    const isDescending = key === sort.key ? !sort.isDescending : isNumber && key !== "id";
    setParams({ sort: isDescending ? `-${key}` : key });
  }

  const total = draws.api_id.length;
  return (
    <>
      <Filters draws={draws} passes={passes} filter={filter} />
      <div className="draws-bar row">
        <Tabs label="Columns" choices={COLUMN_SETS} value={set} onChange={chooseSet} />
        <span className="number faint clip grow" role="status">
          {kept.length < total && `${count(kept.length)} of `}
          {plural(total, "draw")}
        </span>
        {grouping !== "none" && (
          <IconButton
            icon={folds.areClosed ? ChevronsUpDown : ChevronsDownUp}
            label={folds.areClosed ? "Open all groups" : "Close all groups"}
            onClick={folds.toggleAll}
          />
        )}
        <Select
          label="Grouping"
          choices={GROUPINGS}
          value={grouping}
          onChange={(group) => setParams({ group, groups: null, except: null })}
          text={(it) => GROUPING_NAMES[it]}
        />
      </div>
      <ErrorNotice error={metrics.error} />
      {kept.length ? (
        <DrawTable
          rows={rows}
          columns={columns}
          sort={sort}
          grouping={grouping}
          selected={selected < 0 ? undefined : selected}
          isOpen={isOpen}
          callText={(draw, call) => (
            <StateCall snapshot={snapshot.id} apiId={draws.api_id[draw] ?? 0} at={call} />
          )}
          onSort={sortBy}
          onSelect={(draw, isStep) => setParams({ draw: draws.api_id[draw] }, isStep)}
          onToggle={(row) =>
            row.group ? folds.toggleGroup(row.group.key) : folds.toggleCalls(draws.api_id[row.draw])
          }
        />
      ) : (
        <Empty
          icon={SearchX}
          title={total ? "No draw matches" : "This frame has no draws"}
          actions={total > 0 && <Button onClick={clearFilter}>Clear the filters</Button>}
        />
      )}
    </>
  );
}

function StateCall({ snapshot, apiId, at }: { snapshot: number; apiId: number; at: number }) {
  const { data, error } = useDraw(snapshot, apiId);
  const call = data?.api_id === apiId ? data.state_calls[at] : undefined;
  if (!call) return error?.message ?? "…";
  return (
    <span title={call.parameters}>
      <span className="soft">{call.name}</span> {call.parameters}
    </span>
  );
}
