"""What a project holds, as rows."""

from collections.abc import Sequence
from typing import Literal, cast

from .transport import Row, Transport

# One build: snapshot ids, names (every snapshot that has one), or "version:NAME".
Side = int | str | Sequence[int | str]


class Queries:
    """Each row is a dict. A number that was not measured is None, and `reason` says why."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def query(self, sql: str) -> list[Row]:
        """Runs one read-only SQLite statement."""
        return cast(list[Row], self._transport.post("/api/data/query", sql=sql))

    def snapshots(self) -> list[Row]:
        """The newest first."""
        return self._rows("snapshots")

    def findings(self, snapshot_id: int) -> list[Row]:
        """By rank."""
        return self._rows("findings", snapshot_id=snapshot_id)

    def passes(self, snapshot_id: int) -> list[Row]:
        """In execution order."""
        return self._rows("passes", snapshot_id=snapshot_id)

    def draws(
        self,
        snapshot_id: int,
        *,
        category: str | None = None,
        pass_id: int | None = None,
        search: str | None = None,
        sort: str | None = None,
        order: Literal["asc", "desc"] | None = None,
        limit: int | None = None,
        offset: int | None = None,
    ) -> list[Row]:
        """Draws and dispatches, by `api_id` unless `sort` is "cost", a metric or a column."""
        return self._rows(
            "draw_calls",
            snapshot_id=snapshot_id,
            category=category,
            pass_id=pass_id,
            search=search,
            sort=sort,
            order=order,
            limit=limit,
            offset=offset,
        )

    def draw(self, snapshot_id: int, api_id: int) -> Row:
        """Everything about one draw."""
        path = f"/api/data/draws/{api_id:d}"
        return cast(Row, self._transport.get(path, snapshot_id=snapshot_id))

    def shader_source(
        self,
        snapshot_id: int,
        api_id: int,
        *,
        stage: str | None = None,
        form: Literal["glsl", "hlsl", "disassembly", "driver"] = "glsl",
    ) -> list[Row]:
        """A draw's shaders, each with its `shader_id` and its `text`."""
        return self._rows(f"draws/{api_id:d}/code", snapshot_id=snapshot_id, stage=stage, form=form)

    def telemetry(self, snapshot_id: int) -> Row:
        """Why the device was `throttled`, if it was, and the range of each of the `series`."""
        return cast(Row, self._transport.get("/api/data/telemetry", snapshot_id=snapshot_id))

    def screenshot(self, snapshot_id: int, *, max_side: int | None = None) -> bytes:
        """The frame, as a PNG file."""
        query = {"snapshot_id": snapshot_id, "max_side": max_side}
        return self._transport.send("GET", "/api/images/screenshot", query)

    def diff(
        self, base: Side, new: Side, *, count: int | None = None, unchanged: bool = False
    ) -> Row:
        """Compares two builds. `unchanged` also lists the draws in which nothing changed."""
        query = {"base": _side(base), "new": _side(new), "all": "true" if unchanged else None}
        return cast(Row, self._transport.get("/api/data/diff", count=count, **query))

    def check(
        self,
        snapshot: Side | None = None,
        *,
        baseline: Side | None = None,
        threshold: float | None = None,
        budget: str | None = None,
    ) -> Row:
        """`budget` is TOML text. The `outcome` is "passed", "failed" or "cannot_tell"."""
        checked = self._transport.post(
            "/api/data/check",
            snapshot=_side(snapshot),
            baseline=_side(baseline),
            threshold=threshold,
            budget=budget,
            reports=True,
        )
        return cast(Row, checked)

    def trend(self, project_id: str) -> Row:
        """A frame's cost in each version of the project that a snapshot's `project_id` names."""
        return cast(Row, self._transport.get("/api/data/trend", project_id=project_id))

    def _rows(self, route: str, **query: object) -> list[Row]:
        return cast(list[Row], self._transport.get(f"/api/data/{route}", **query))


def _side(side: Side | None) -> str | None:
    if side is None:
        return None
    return str(side) if isinstance(side, int | str) else ",".join(map(str, side))
