/** From a frame's draws to the rows on screen: filter, sort, group, then flatten. */

import type { Schemas } from "../../api/client";
import { CostSum, type Draws, isEstimated, markerFinder, textAt, type TextColumn } from "../../lib/draws";
import { allDraws, type Values } from "../../lib/sorting";

export interface Filter {
  search?: string;
  category?: string;
  pass?: number;
  marker?: string;
  pipelines?: number[];
  apiIds?: number[];
  timing: Timing;
}

export const TIMINGS = ["any", "measured", "estimated", "missing"] as const;
export type Timing = (typeof TIMINGS)[number];

export const GROUPINGS = ["none", "pass", "category", "pipeline"] as const;
export type Grouping = (typeof GROUPINGS)[number];

export interface Group {
  key: string;
  name: string;
  depth: number;
  parent?: Group;
  children: (Group | number)[];
  sum: CostSum;
  /** The pass that it is the whole of, if that was timed. Its draws need not add up to its time. */
  pass?: Schemas["PassRow"];
}

export type Row =
  | { group: Group; draw?: undefined; call?: undefined }
  | { group?: undefined; draw: number; call?: number; parent: Group };

type Test = (draw: number) => boolean;

/** Looks at each distinct text once. */
function matching({ values, indices }: TextColumn, test: (text: string) => boolean): Test {
  const passes = values.map(test);
  return (draw) => passes[indices[draw] ?? -1] === true;
}

function among(column: Values, wanted: number[]): Test {
  const set = new Set<number | null | undefined>(wanted);
  return (draw) => set.has(column[draw]);
}

function mentioning(draws: Draws, word: string): Test {
  const columns = [draws.name, draws.marker, draws.api_name, draws.category, draws.subcategory, draws.detail];
  const tests = columns.map((column) => matching(column, (text) => text.toLowerCase().includes(word)));
  const id = Number(word);
  return (draw) => draws.api_id[draw] === id || tests.some((test) => test(draw));
}

export function filtered(draws: Draws, costs: Values, filter: Filter): Uint32Array {
  const { search = "", category, pass, marker, pipelines, apiIds, timing } = filter;
  const tests = search
    .toLowerCase()
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => mentioning(draws, word));
  if (category != null) tests.push(matching(draws.category, (it) => it === category));
  if (marker != null)
    tests.push(matching(draws.marker, (it) => it === marker || it.startsWith(`${marker}/`)));
  if (pass != null) tests.push(among(draws.pass_id, [pass]));
  if (pipelines) tests.push(among(draws.pipeline_id, pipelines));
  if (apiIds) tests.push(among(draws.api_id, apiIds));
  if (timing !== "any") {
    tests.push(
      (draw) =>
        timing === (costs[draw] == null ? "missing" : isEstimated(draws, draw) ? "estimated" : "measured"),
    );
  }
  return tests.reduce((kept, test) => kept.filter(test), allDraws(draws.api_id.length));
}

/** For each draw, the keys and names of the groups around it, outermost first. */
function pathFinder(draws: Draws, passes: Schemas["PassRow"][], grouping: Grouping) {
  const markersOf = markerFinder(draws);
  const passById = new Map(passes.map((pass) => [pass.pass_id, pass]));
  return (draw: number): [key: string, name: string][] => {
    if (grouping === "none") return [];
    if (grouping === "category") {
      const name = textAt(draws.category, draw) ?? "Unlabelled";
      return [[name, name]];
    }
    if (grouping === "pipeline") {
      const id = draws.pipeline_id[draw];
      return [[String(id), id == null ? "No pipeline" : `Pipeline ${id}`]];
    }
    const pass = passById.get(draws.pass_id[draw] ?? -1);
    const markers = markersOf(draw, pass?.marker).labels;
    return [
      [String(pass?.pass_id), pass?.name ?? "Outside any pass"],
      ...markers.map((it): [string, string] => [it, it]),
    ];
  };
}

const newGroup = (key: string, name: string, parent?: Group): Group => ({
  key,
  name,
  parent,
  depth: parent ? parent.depth + 1 : -1,
  children: [],
  sum: new CostSum(),
});

/** Groups come in the order of their first draws or, with `byCost` of 1 or -1, of their sums. */
export function grouped(
  order: Uint32Array,
  draws: Draws,
  costs: Values,
  passes: Schemas["PassRow"][],
  grouping: Grouping,
  byCost: number,
): Group {
  const root = newGroup(grouping, "");
  if (grouping === "none") {
    order.forEach((draw) => root.children.push(draw));
    return root;
  }
  const pathOf = pathFinder(draws, passes, grouping);
  const groups = new Map<string, Group>();
  for (const draw of order) {
    let parent = root;
    for (const [part, name] of pathOf(draw)) {
      const key = `${parent.key}/${part}`;
      let group = groups.get(key);
      if (!group) {
        groups.set(key, (group = newGroup(key, name, parent)));
        parent.children.push(group);
      }
      group.sum.add(costs[draw], isEstimated(draws, draw));
      parent = group;
    }
    parent.children.push(draw);
  }
  if (grouping === "pass") {
    for (const pass of passes) {
      const group = groups.get(`${root.key}/${pass.pass_id}`);
      if (group?.sum.draws === pass.draw_count && pass.gpu_ns != null) group.pass = pass;
    }
  }
  if (byCost) {
    const key = (it: Group | number) => {
      const cost = typeof it === "number" ? costs[it] : (it.pass?.gpu_ns ?? it.sum.value);
      return cost == null ? Number.MAX_VALUE : cost * byCost;
    };
    for (const group of [root, ...groups.values()]) group.children.sort((a, b) => key(a) - key(b));
  }
  return root;
}

/** `calls` has the draws whose state calls are listed, and how many those are. */
export function flattened(root: Group, isOpen: (key: string) => boolean, calls: Map<number, number>): Row[] {
  const rows: Row[] = [];
  function add(parent: Group) {
    for (const child of parent.children) {
      if (typeof child === "number") {
        rows.push({ draw: child, parent });
        const count = calls.size && (calls.get(child) ?? 0);
        for (let call = 0; call < count; call++) rows.push({ draw: child, call, parent });
      } else {
        rows.push({ group: child });
        if (isOpen(child.key)) add(child);
      }
    }
  }
  add(root);
  return rows;
}
