"""The stored series: fetch every source, merge what changed, load what a night may use."""
