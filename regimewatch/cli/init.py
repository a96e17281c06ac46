"""`regimewatch init`: settings to start from."""

from regimewatch.cli.common import DEFAULT_CONFIG, TEMPLATES, Config, config_flag
from regimewatch.cli.output import say
from regimewatch.tasks.errors import SettingsError


def init(config: Config = DEFAULT_CONFIG) -> None:
    """Write commented settings, and a folder for exports."""
    if config.exists():
        raise SettingsError(f"{config} already exists, and was left as it is.")
    exports = config.parent / "exports" / "blog"
    exports.mkdir(parents=True, exist_ok=True)
    config.write_bytes((TEMPLATES / "starter.toml").read_bytes())
    say(f"Wrote {config}, with two watches on gold and real rates, and one on site traffic.")
    say(f"Put your analytics exports in {exports}, then: regimewatch run{config_flag(config)}")
