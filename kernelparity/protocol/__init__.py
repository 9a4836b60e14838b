"""The pipe between the runner and a backend: its messages, their framing, and the child's loop."""
