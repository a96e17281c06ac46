"""The parts of regimewatch.toml. `tasks/config.py` puts them together with the sources'."""
