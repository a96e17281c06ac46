"""Prefect flows and task wrappers: order, retries and placement."""

import os

from regimewatch.flows import lifeline

# Prefect reads these as it is imported, and every process that it starts inherits them.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"

lifeline.follow()
