import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp, ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { count } from "../../lib/format";
import type { Column } from "./columns";
import type { Row } from "./rows";

interface Props {
  rows: Row[];
  columns: Column[];
  sort: { key: string; isDescending: boolean };
  grouping: string;
  selected: number | undefined;
  /** Undefined for a row that has nothing under it. */
  isOpen: (row: Row) => boolean | undefined;
  callText: (draw: number, call: number) => ReactNode;
  onSort: (column: Column) => void;
  onSelect: (draw: number, isStep: boolean) => void;
  onToggle: (row: Row) => void;
}

const ROW_PX = 25;
const HEADER_PX = 32;
const INDENT_PX = 14;

const depthOf = (row: Row) => (row.group ? row.group.depth : row.parent.depth + 1);
const keyOf = (row: Row) => (row.group ? row.group.key : `${row.draw}.${row.call ?? ""}`);

export function DrawTable({
  rows,
  columns,
  sort,
  grouping,
  selected,
  isOpen,
  callText,
  onSort,
  onSelect,
  onToggle,
}: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 6,
    scrollMargin: HEADER_PX,
    scrollPaddingStart: HEADER_PX,
  });

  // The keyboard can rest on a group or a call too, which leaves the selected draw as it is.
  const [rest, setRest] = useState<{ key: string; selected: number | undefined }>();
  const restKey = rest?.selected === selected ? rest?.key : undefined;
  const findSelected = () => (selected == null ? -1 : rows.findIndex((row) => row.draw === selected));
  const findCursor = () => (restKey ? rows.findIndex((row) => keyOf(row) === restKey) : findSelected());
  const isCursor = (row: Row) => keyOf(row) === (restKey ?? `${selected}.`);

  const showSelected = useEffectEvent(() => {
    const at = findSelected();
    const isInSight = list.range && at >= list.range.startIndex - 1 && at <= list.range.endIndex + 1;
    if (at >= 0) list.scrollToIndex(at, { align: isInSight ? "auto" : "center" });
  });
  useEffect(() => void scroller.current?.scrollTo({ top: 0 }), [sort.key, sort.isDescending]);
  useEffect(() => showSelected(), [selected, grouping]);
  // Arriving by a link, the arrows should work at once.
  useEffect(() => {
    if (document.activeElement?.matches("body, a")) scroller.current?.focus({ preventScroll: true });
  }, []);

  function moveTo(at: number, isStep: boolean) {
    const row = rows[at];
    if (!row) return;
    const isDraw = !row.group && row.call == null;
    setRest(isDraw ? undefined : { key: keyOf(row), selected });
    if (isDraw) onSelect(row.draw, isStep);
    else if (isStep) list.scrollToIndex(at);
  }

  function press(event: KeyboardEvent) {
    if (event.target !== event.currentTarget || event.altKey) return;
    const at = findCursor();
    const row = rows[at];
    const page = Math.floor(event.currentTarget.clientHeight / ROW_PX) - 2;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[
      event.key
    ];
    if (step) moveTo(Math.max(0, Math.min(rows.length - 1, at + step)), true);
    else if (!row) return;
    else if (event.key === "Enter" || event.key === (isOpen(row) ? "ArrowLeft" : "ArrowRight")) {
      if (isOpen(row) !== undefined) onToggle(row);
    } else if (event.key === "ArrowLeft") {
      const parent = row.group ? row.group.parent : row.parent;
      moveTo(
        rows.findIndex((it) => (row.call == null ? it.group === parent : it.draw === row.draw)),
        true,
      );
    } else return;
    event.preventDefault();
  }

  function nameCell(row: Row, column: Column) {
    const open = isOpen(row);
    const Chevron = open ? ChevronDown : ChevronRight;
    return (
      <span className="row name" style={{ paddingLeft: depthOf(row) * INDENT_PX }}>
        <span
          className="twisty"
          title={row.group || open === undefined ? undefined : "State calls"}
          onClick={() => !row.group && open !== undefined && onToggle(row)}
        >
          {open !== undefined && <Chevron />}
        </span>
        {row.group ? <span className="clip">{row.group.name}</span> : column.cell(row.draw)}
        {row.group && <span className="badge">{count(row.group.sum.draws)}</span>}
      </span>
    );
  }

  function cells(row: Row) {
    if (row.call != null) {
      return (
        <div
          role="gridcell"
          className="state-call mono"
          style={{ paddingLeft: 38 + depthOf(row) * INDENT_PX }}
        >
          {callText(row.draw, row.call)}
        </div>
      );
    }
    return columns.map((column) => (
      <div
        key={column.key}
        role="gridcell"
        className={column.isNumber ? "number" : undefined}
        style={{ background: row.group ? undefined : column.background?.(row.draw) }}
      >
        {column.key === "name"
          ? nameCell(row, column)
          : row.group
            ? column.groupCell?.(row.group)
            : column.cell(row.draw)}
      </div>
    ));
  }

  const template = columns
    .map(({ key, width }) => (key === "name" ? "minmax(var(--name-width), 1fr)" : `${width}px`))
    .join(" ");
  const minWidth = `calc(var(--name-width) + ${columns.reduce((sum, column) => sum + column.width, 0)}px)`;
  const items = list.getVirtualItems();
  const Arrow = sort.isDescending ? ArrowDown : ArrowUp;
  return (
    <div
      className="draws scroll"
      ref={scroller}
      role="treegrid"
      aria-label="Draws"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={
        items.some(({ index }) => rows[index] && isCursor(rows[index])) ? "draw-cursor" : undefined
      }
      tabIndex={0}
      onKeyDown={press}
    >
      <div role="row" className="head" style={{ gridTemplateColumns: template, minWidth, height: HEADER_PX }}>
        {columns.map((column) => (
          <div
            key={column.key}
            role="columnheader"
            className={column.isNumber ? "number" : undefined}
            aria-sort={column.key !== sort.key ? undefined : sort.isDescending ? "descending" : "ascending"}
          >
            <button type="button" title={column.title} onClick={() => onSort(column)}>
              <span className="two-lines">{column.title}</span>
              {column.key === sort.key && <Arrow />}
            </button>
          </div>
        ))}
      </div>
      <div role="rowgroup" style={{ height: list.getTotalSize(), minWidth }}>
        {items.map(({ index }) => {
          const row = rows[index];
          return (
            row && (
              <div
                key={index}
                id={isCursor(row) ? "draw-cursor" : undefined}
                role="row"
                className={row.group ? "group" : undefined}
                aria-rowindex={index + 2}
                aria-level={depthOf(row) + 1}
                aria-expanded={isOpen(row)}
                aria-selected={!row.group && row.call == null && row.draw === selected}
                style={{ gridTemplateColumns: template, height: ROW_PX, top: index * ROW_PX }}
                onClick={() => {
                  moveTo(index, false);
                  if (row.group) onToggle(row);
                }}
              >
                {cells(row)}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
