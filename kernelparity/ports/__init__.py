"""The built-in ports. Each runs in a child process."""
