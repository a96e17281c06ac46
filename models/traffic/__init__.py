"""What `counts` allows for before it looks for changes: cycles, spikes and noise.

Everything here works on a regular grid of periods, with NaN for the missing ones, on the scale
of `scale.compress`. It rests on running medians, which a step passes through unblurred, so none
of it needs to know where the changes are.
"""
