"""From the bytes of each kind of file to grids of cells."""
