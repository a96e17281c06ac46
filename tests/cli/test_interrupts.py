import importlib
import signal
import time

import pytest

from regimewatch.cli.interrupts import interrupt


def test_ctrl_c_waits_for_an_import_to_finish(tmp_path, monkeypatch):
    module = "import signal, time\nsignal.raise_signal(signal.SIGINT)\ntime.sleep(0.2)\n"
    (tmp_path / "half_loaded.py").write_text(module + "open(__file__ + '.whole', 'w').close()\n")
    monkeypatch.syspath_prepend(tmp_path)
    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            importlib.import_module("half_loaded")
            for _ in range(3000):
                time.sleep(0.01)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert (tmp_path / "half_loaded.py.whole").exists()
