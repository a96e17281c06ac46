"""The models: what a regime is. Each is one module with the four functions of `model.Model`."""
