"""From cases to faults: compare each, group the mismatches, and shrink one of each group."""
