"""The record of each run."""

from collections.abc import Sequence
from datetime import UTC, date, datetime
from importlib.metadata import version
from typing import NamedTuple

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import Row, append_rows, rows


class RunProblem(NamedTuple):
    """Something that failed alone, while the rest of the night went on."""

    subject: str
    message: str


def start_run(db: Connection, as_of: date, *, simulated: bool = False) -> int:
    """Record a new run, and return its id."""
    [(run_id,)] = db.execute(
        """
        INSERT INTO runs (run_id, as_of, started_at, status, version, simulated)
        SELECT coalesce(max(run_id), 0) + 1, ?, now() AT TIME ZONE 'UTC', 'ok', ?, ? FROM runs
        RETURNING run_id
        """,
        [as_of, version("regimewatch"), simulated],
    ).fetchall()
    return int(run_id)


def finish_run(db: Connection, run_id: int, device: str) -> None:
    """Record that a run's results are complete."""
    # DuckDB's now() stands still from the start of the transaction.
    db.execute(
        "UPDATE runs SET finished_at = ?, device = ? WHERE run_id = ?",
        [datetime.now(UTC).replace(tzinfo=None), device, run_id],
    )


def add_problems(db: Connection, run_id: int, problems: Sequence[RunProblem]) -> None:
    """Record what failed in a run."""
    if problems:
        append_rows(db, "problems", [{"run_id": run_id, **p._asdict()} for p in problems])
        db.execute("UPDATE runs SET status = 'failed' WHERE run_id = ?", [run_id])


def last_run(db: Connection) -> Row | None:
    """The latest row of `runs`, if there is one."""
    return next(iter(rows(db, "FROM runs ORDER BY run_id DESC LIMIT 1")), None)


def problems_of(db: Connection, run_id: int) -> list[RunProblem]:
    """What failed in a run."""
    found = db.execute("SELECT subject, message FROM problems WHERE run_id = ?", [run_id])
    return [RunProblem(*row) for row in found.fetchall()]
