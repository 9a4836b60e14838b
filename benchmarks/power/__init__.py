"""How many planted faults a default run catches, and how many correct ports it blames."""
