"""Which programs are compiled, and which are found again."""

import platform

import numpy as np
import pytest

from regimewatch.models.exact import batching, fits
from regimewatch.models.fitting import fit_many
from regimewatch.models.options import Options
from regimewatch.models.regimes import names
from regimewatch.models.runtime import compiler, device, programs
from regimewatch.tasks.prepare.jobs import prepare
from tests.support.nights import visits

ONES = np.ones(3, np.float32)


@pytest.fixture(autouse=True)
def drafts_only_when_asked(drafts, monkeypatch):
    monkeypatch.setattr(fits, "_queries", drafts)


@pytest.fixture
def compiled(tmp_path, monkeypatch):
    """The flags of each compilation, starting with nothing compiled."""
    asked, compile_with = [], compiler.compile_with
    monkeypatch.setenv("REGIMEWATCH_CACHE", str(tmp_path))
    monkeypatch.setattr(programs, "_loaded", {})
    monkeypatch.setattr(
        compiler, "compile_with", lambda low, flags: asked.append(flags) or compile_with(low, flags)
    )
    return asked


def in_a_new_process(factor=2, **options):
    programs._loaded.clear()
    return programs.program("scale", lambda x: factor * x, ONES, **options)(ONES).tolist()


def test_a_stored_program_is_found_without_tracing(compiled):
    in_a_new_process()
    assert in_a_new_process(factor=None) == [2, 2, 2]
    assert len(compiled) == 1


def test_new_code_compiles_only_what_it_changed(compiled, monkeypatch):
    in_a_new_process()
    monkeypatch.setattr(programs, "source_digest", lambda: "a comment was added")
    assert (in_a_new_process(), len(compiled)) == ([2, 2, 2], 1)
    monkeypatch.setattr(programs, "source_digest", lambda: "the factor was changed")
    assert (in_a_new_process(factor=3), len(compiled)) == ([3, 3, 3], 2)


@pytest.mark.skipif(platform.system() != "Linux", reason="only Linux lists the CPU's instructions")
def test_programs_follow_the_kind_of_cpu_and_not_the_machines_name(compiled, monkeypatch):
    in_a_new_process()
    monkeypatch.setattr(platform, "node", lambda: "a fresh container")
    programs._processor.cache_clear()
    in_a_new_process()
    assert len(compiled) == 1
    monkeypatch.setattr(programs, "_processor", lambda: "flags : sse2")
    in_a_new_process()
    assert len(compiled) == 2


def test_a_draft_never_stands_in_for_an_optimized_program_but_gives_way_to_one(compiled):
    in_a_new_process(draft=True)
    in_a_new_process(draft=True)
    in_a_new_process()
    assert [compiler.DRAFT.items() <= flags.items() for flags in compiled] == [True, False]
    in_a_new_process(draft=True)
    assert all("draft" not in key for key in programs._loaded)


def test_a_draft_is_optimized_once_its_uses_have_added_up(compiled, monkeypatch):
    monkeypatch.setattr(programs, "DRAFT_MILLISECONDS", 3)  # each use counts for at least 1
    assert [in_a_new_process(draft=True) for _ in range(6)] == [[2, 2, 2]] * 6
    assert [compiler.DRAFT.items() <= flags.items() for flags in compiled] == [True, False]


def test_a_flag_that_xla_has_retired_is_left_out(compiled):
    assert in_a_new_process(flags={"xla_cpu_retired": True}) == [2, 2, 2]


def test_flags_that_make_xla_fail_are_all_left_out():
    class Lowered:
        def compile(self, flags):
            if flags:
                raise device.jax.errors.JaxRuntimeError("UNIMPLEMENTED")
            return "compiled"

    assert compiler.compile_with(Lowered(), compiler.DRAFT) == "compiled"


def test_only_small_one_off_work_gets_drafts(monkeypatch):
    asked = []

    def refuse(*_, draft, **__):
        asked.append(draft)
        raise LookupError

    monkeypatch.setattr(batching, "program", refuse)
    y = visits((60, 500), (60, 900))
    job = prepare(y, None, Options())
    for count, once in [(1, True), (1, False), (2000, True)]:
        with pytest.raises(LookupError):
            fit_many([job] * count, once)
    assert asked[0]
    assert not any(asked[1:])


@pytest.mark.slow
@pytest.mark.parametrize("name", names())
def test_a_draft_gives_what_the_optimized_program_gives(name, request):
    y, x = visits((60, 500), (60, 900)), visits((30, 1500), (90, 2000), seed=7)
    jobs = [
        prepare(y, x if name in ("correlation", "regression", "ratio") else None, Options(name))
    ]
    [optimized] = fit_many(jobs)
    compiled = request.getfixturevalue("compiled")
    [draft] = fit_many(jobs, once=True)
    assert [compiler.DRAFT.items() <= flags.items() for flags in compiled] == [True, True]
    assert [own.at for own in draft.changes] == [own.at for own in optimized.changes]
    assert draft.start_probability == pytest.approx(optimized.start_probability, abs=1e-7)
    assert draft.fitted == pytest.approx(optimized.fitted, rel=1e-7, nan_ok=True)


def test_the_device_that_did_the_work_is_recorded_and_not_the_default(monkeypatch):
    class Idle:
        platform, device_kind = "gpu", "Idle"

    cpu, current = device.host(), device.current
    chosen = lambda: current() if device.jax.default_device.value else Idle()  # noqa: E731
    monkeypatch.setattr(device, "current", chosen)
    with device.recording() as used:
        fit_many([prepare(visits((60, 500), (60, 900)), None, Options())])
    assert (device.describe(), used) == ("gpu: Idle", {device.describe(cpu)})
