"""Whether known findings stay green on another seed, and whether they hide a second fault."""
