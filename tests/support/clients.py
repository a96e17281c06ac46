"""A SQL client in a process of its own, as a user's would be."""

import subprocess
import sys

_CLIENT = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
for query in sys.stdin:
    print(db.execute(query).fetchall(), flush=True)
db.close()
"""


class Client:
    def __init__(self, path, *, read_only=False):
        self.process = subprocess.Popen(
            [sys.executable, "-c", _CLIENT, str(path), str(read_only)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.ask("SELECT 1") == "[(1,)]"

    def ask(self, query):
        print(query, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if not self.process.stdin.closed:
            self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()
