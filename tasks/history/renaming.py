"""A series keeps its history when its name in the settings changes."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path

from regimewatch.storage import amending
from regimewatch.storage.database import Connection
from regimewatch.tasks.history.fetching import plan
from regimewatch.tasks.sources.base import Source


def follow_renames(
    db: Connection, sources: Mapping[str, Source], folder: Path, as_of: date, run_id: int
) -> Iterator[str]:
    """Give each new name the history that it continues, and say what became of each old one."""
    known = amending.sources_with_history(db)
    gone = sorted(known - sources.keys())
    new = {name: source for name, source in sources.items() if name not in known}
    heirs: dict[str, list[str]] = {old: [] for old in gone}
    for name, source in new.items() if gone else ():
        for request in plan(db, dict.fromkeys(gone, source), folder, as_of):
            if request.stored and source.gave(request.stored, request):
                heirs[request.name].append(name)
    claims = [name for names in heirs.values() for name in names]
    just_left = amending.sources_of_run_before(db, run_id)
    for old, names in heirs.items():
        if len(names) == 1 and claims.count(names[0]) == 1:
            amending.rename_source(db, old, names[0])
            yield f"{names[0]} reads what {old} did, so it takes over that history."
        elif old in just_left:
            yield (
                f"{old} is no longer in the settings. Its history is kept under that name, and "
                "returns with it. A new name takes the history along if nothing else in the "
                "series' table changes in the same run."
            )
