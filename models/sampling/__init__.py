"""The models that NumPyro samples, each starting from an exact fit."""
