import { X } from "lucide-react";
import { type KeyboardEvent, useMemo } from "react";
import type { Schemas } from "../../api/client";
import { useFindings, useShaderPipelines } from "../../api/frame";
import type { Draws } from "../../lib/draws";
import { words } from "../../lib/format";
import { setParams, useChoice, useNumberParam, useParam } from "../../lib/url";
import { SearchBox, Select } from "../../ui/controls";
import { type Filter, TIMINGS } from "./rows";

/** Filters that other views link to. They have no control here but the chip that removes them. */
const LINKED = ["finding", "marker", "shader", "pipeline"];
/** What a link to a finding or a shader that is not there leaves. */
const NONE: number[] = [];

export function clearFilter() {
  const names = ["q", "category", "pass", "timing", ...LINKED];
  setParams(Object.fromEntries(names.map((name) => [name, null])));
}

export function useFilter(snapshot: number): Filter {
  const [search, category, marker] = [useParam("q"), useParam("category"), useParam("marker")];
  const [pass, pipeline, rank] = [
    useNumberParam("pass"),
    useNumberParam("pipeline"),
    useNumberParam("finding"),
  ];
  const [timing] = useChoice("timing", TIMINGS, "any");
  const findings = useFindings(snapshot).data;
  const apiIds =
    findings && rank != null ? (findings.find((it) => it.rank === rank)?.api_ids ?? NONE) : undefined;
  const shader = useNumberParam("shader");
  const byShader = useShaderPipelines(snapshot, shader != null).data;
  const ofShader = byShader && shader != null ? (byShader.get(shader) ?? NONE) : undefined;
  return useMemo(
    () => ({
      search,
      category,
      marker,
      pass,
      timing,
      apiIds,
      pipelines: pipeline == null ? ofShader : [pipeline],
    }),
    [search, category, marker, pass, timing, apiIds, pipeline, ofShader],
  );
}

function leaveSearch(event: KeyboardEvent) {
  if (event.key !== "ArrowDown" || !(event.target instanceof HTMLInputElement)) return;
  event.preventDefault();
  document.querySelector<HTMLElement>("[role=treegrid]")?.focus();
}

export function Filters({
  draws,
  passes,
  filter,
}: {
  draws: Draws;
  passes: Schemas["PassRow"][];
  filter: Filter;
}) {
  const passNames = new Map(
    passes
      .filter((it) => it.draw_count || it.pass_id === filter.pass)
      .map((it) => [String(it.pass_id), it.name]),
  );
  return (
    <div className="toolbar filters" onKeyDown={leaveSearch}>
      <SearchBox label="Search draws" value={filter.search ?? ""} onChange={(q) => setParams({ q }, true)} />
      <Select
        label="Pass"
        choices={["", ...passNames.keys()]}
        value={String(filter.pass ?? "")}
        text={(id) => passNames.get(id) ?? "All passes"}
        onChange={(pass) => setParams({ pass })}
      />
      <Select
        label="Category"
        choices={["", ...draws.category.values.toSorted()]}
        value={filter.category ?? ""}
        text={(it) => it || "All categories"}
        onChange={(category) => setParams({ category })}
      />
      <Select
        label="Timing"
        choices={TIMINGS}
        value={filter.timing}
        text={(it) => (it === "any" ? "Any timing" : words(it))}
        onChange={(timing) => setParams({ timing })}
      />
      {LINKED.map((name) => (
        <Chip key={name} name={name} />
      ))}
    </div>
  );
}

function Chip({ name }: { name: string }) {
  const value = useParam(name);
  return (
    value && (
      <button
        type="button"
        className="badge accent"
        title="Remove this filter"
        onClick={() => setParams({ [name]: null })}
      >
        <span className="clip">
          {words(name)} {value}
        </span>
        <X />
      </button>
    )
  );
}
