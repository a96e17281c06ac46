"""The package as users install it. These fetch its dependencies, as an install does."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.flows.conftest import add_own_modules

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def uv(*arguments):
    pytest.importorskip("uv")
    run(sys.executable, "-m", "uv", "--quiet", *arguments)


def another_python():
    """3.12 or later if this is 3.11, and the other way round: they get different JAX releases."""
    for minor in range(12, 20) if sys.version_info.minor == 11 else [11]:
        if found := shutil.which(f"python3.{minor}"):
            # pyenv's shims answer only for the version that this variable selects.
            env = os.environ | {"PYENV_VERSION": f"3.{minor}"}
            ask = [found, "-c", "import sys; print(sys.executable)"]
            answer = subprocess.run(ask, env=env, capture_output=True, text=True)
            if answer.returncode == 0:
                return answer.stdout.strip()
    pytest.skip("there is no second Python on PATH: 3.11 and a later one are both needed")


def assert_demo_runs(folder, python, *requirements):
    venv, work = folder / "venv", folder / "work"
    uv("venv", "--python", python, venv)
    uv("pip", "install", "--python", venv / "bin/python", *requirements)
    work.mkdir()
    add_own_modules(work)
    env = os.environ | {"PREFECT_HOME": str(folder / "prefect"), "PYTHONPATH": str(work)}
    said = run(venv / "bin/regimewatch", "demo", "demo", cwd=work, env=env)
    assert "Alert" in said
    assert list(work.glob("demo/*.html"))
    query = ("sql", "-c", "demo/regimewatch.toml", "--format", "csv", "SELECT status FROM runs")
    assert run(venv / "bin/regimewatch", *query, cwd=work).split() == ["status", "ok", "ok"]
    [site] = venv.glob("lib/*/site-packages")
    assert not [name for name in ("models", "tasks", "flows", "storage") if (site / name).exists()]
    shutil.rmtree(venv)


@pytest.fixture
def clone(tmp_path):
    """As Git makes it on Windows by default: each link is a small text file."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run("git", "clone", "--quiet", "-c", "core.symlinks=false", ROOT, tmp_path / "clone")
    assert (tmp_path / "clone/regimewatch/tasks").is_file()
    return tmp_path / "clone"


def test_the_wheel_that_is_built_from_the_sdist(tmp_path):
    uv("build", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    assert_demo_runs(tmp_path, sys.executable, "-c", ROOT / "constraints.txt", wheel)


def test_make_demo_in_a_clone_without_links(clone, tmp_path):
    env = os.environ | {"PREFECT_HOME": str(tmp_path / "prefect")}
    assert "Alert" in run("make", "demo", f"PYTHON={sys.executable}", cwd=clone, env=env)
    shutil.rmtree(clone / ".venv")


def test_a_git_url_on_another_python(clone, tmp_path):
    assert_demo_runs(tmp_path, another_python(), f"git+{clone.as_uri()}")
