"""Nights, and clients that read, write, close and are killed, in seeded random order."""

import os
import random
from contextlib import ExitStack
from datetime import date

import duckdb
import pytest

from regimewatch.storage.database import locked, reading
from regimewatch.storage.runs import start_run
from tests.support.clients import Client

SEEDS = int(os.environ.get("REGIMEWATCH_INTERLEAVINGS", 2))
STEPS = 25
COUNTS = """
    SELECT (SELECT count(*) FROM runs), (SELECT count(DISTINCT text) FROM mine),
        (SELECT count(*) FROM problems WHERE subject = 'night'),
        (SELECT count(*) FROM problems WHERE subject = 'client')
"""


class World:
    """Does each thing to the database, and counts what has been committed."""

    def __init__(self, path, seed, cleanup):
        self.path, self.random, self.cleanup = path, random.Random(seed), cleanup
        self.writer, self.readers = None, []
        self.nights = self.rows = self.remarks = 0
        with locked(path, create=True) as store, store.transaction() as db:
            db.execute("CREATE TABLE mine (text VARCHAR)")

    def night(self):
        with locked(self.path) as store, store.transaction() as db:
            run_id = start_run(db, date(2024, 1, 1))
            db.execute("INSERT INTO problems VALUES (?, 'night', '')", [run_id])
            for _ in range(self.random.randrange(3)):
                self.client_acts()
        self.nights += 1

    def client_acts(self):
        self.random.choice([self.write, self.write, self.write, self.read, self.leave])()

    def write(self):
        while self.readers:  # they would keep a writer out
            self.readers.pop().kill()
        self.writer = self.writer or self.cleanup.enter_context(Client(self.path))
        rows = self.random.choice([1, 1, 50, 130_000])
        new = f"SELECT md5(range::VARCHAR) FROM range({self.rows}, {self.rows + rows})"
        assert self.writer.ask(f"INSERT INTO mine {new}") == f"[({rows},)]"
        self.rows += rows
        if self.random.random() < 0.3:
            assert self.writer.ask("INSERT INTO problems VALUES (1, 'client', '')") == "[(1,)]"
            self.remarks += 1
        if self.random.random() < 0.2:
            self.writer.ask("CHECKPOINT")

    def read(self):
        if not self.writer:
            self.readers.append(self.cleanup.enter_context(Client(self.path, read_only=True)))
            assert self.readers[-1].ask("SELECT count(DISTINCT text) FROM mine") == (
                f"[({self.rows},)]"
            )

    def leave(self):
        if client := self.writer or (self.readers and self.readers.pop()):
            self.random.choice([client.close, client.kill])()
        self.writer = None

    def check(self):
        with reading(self.path) as db:
            assert db.execute(COUNTS).fetchall() == [self.committed]

    @property
    def committed(self):
        return self.nights, self.rows, self.nights, self.remarks


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_committed_row_survives_and_every_table_reads(seed, tmp_path):
    with ExitStack() as cleanup:
        world = World(tmp_path / "regimes.duckdb", seed, cleanup)
        for _ in range(STEPS):
            world.random.choice([world.night, world.client_acts, world.leave, world.check])()
    world.check()
    with duckdb.connect(world.path) as db:
        assert db.execute(COUNTS).fetchall() == [world.committed]
        for (name,) in db.execute("SHOW TABLES").fetchall():
            db.sql(f"FROM {name}").to_arrow_table().validate(full=True)
    assert sorted(file.suffix for file in tmp_path.iterdir()) == [".duckdb", ".lock"]
