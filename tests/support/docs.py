"""The manual's pages, and the examples in them."""

import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from regimewatch.cli.app import app

ROOT = Path(__file__).parents[2]


def page(name):
    """The text of a page under docs/."""
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    """The fenced examples in one language."""
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_commands(text):
    """Run each shell example, which must succeed, and return what each printed."""
    lines = "".join(blocks(text, "sh")).splitlines()
    results = [CliRunner().invoke(app, shlex.split(line)[1:]) for line in lines]
    assert {line: result.exit_code for line, result in zip(lines, results, strict=True)} == (
        dict.fromkeys(lines, 0)
    )
    return [result.stdout for result in results]
