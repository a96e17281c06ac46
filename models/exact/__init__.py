"""Exact fits: from jobs to the engine's queries, in batches, and from its answers to fits."""
