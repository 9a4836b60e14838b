"""Finding faults: survey many cases, group the mismatches, and shrink one of each group."""
