"""The posterior over all segmentations of a series, blind to the model (Fearnhead 2006).

A boundary `t` lies between observations `t - 1` and `t`, so a regime is a pair `[start, end)`.
The recursion runs on *nodes*: every boundary of a short series, and for a long one a subset that
follows the posterior, each node weighted to stand for the boundaries around it.
"""
