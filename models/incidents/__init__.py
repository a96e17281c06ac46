"""Incidents in traffic: steps, outages and slides, and how they end.

One question finds them all: how probable is it that the level lies more than a stated share from
what was expected? It is asked of a `Course`, in NumPy, and needs no new fit.
"""
