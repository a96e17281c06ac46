"""Getting observations: fetch every source, store what changed, load what a night may use."""
