"""Backends as child processes: how they are found, started and spoken to."""
