"""A whole run: its settings, its batches, the workers that do them, and its report."""
