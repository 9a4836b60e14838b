class CannotRun(Exception):
    """Bad input or a broken setup. The message is one line: the cause, then the next step."""
