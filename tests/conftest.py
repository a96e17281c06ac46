import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings

# Before anything imports Prefect or yfinance: no telemetry, and no client that the socket
# guard cannot see.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
os.environ["YF_DISABLE_CURL_CFFI"] = "1"
os.environ.pop("FRED_API_KEY", None)
os.environ.pop("PREFECT_API_URL", None)

pytest_plugins = [
    "tests.support.analytics",
    "tests.support.google",
    "tests.support.prefect_server",
    "tests.support.services",
    "tests.support.webhook",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def drafts():
    """Small fits get drafts, as they do from the command line: most of a test's time is compiling.

    Yields the function that asks for them only when told to.
    """
    from regimewatch.models.exact import fits

    as_asked = fits._queries
    with patch.object(fits, "_queries", lambda job, once: as_asked(job, True)):
        yield as_asked


@pytest.fixture(scope="session")
def real_data():
    """The folder of real files, which belong to their publishers and are not in this project."""
    folder = os.environ.get("REGIMEWATCH_TEST_DATA")
    if not folder:
        pytest.skip("set REGIMEWATCH_TEST_DATA to run on the real files")
    return Path(folder)
