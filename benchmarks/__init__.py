"""Measurements of the suite itself: what it catches, what it blames wrongly, and how fast."""
