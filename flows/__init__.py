"""Prefect flows and task wrappers: order, retries and placement."""
