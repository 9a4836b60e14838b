"""A file a family of ops: its generator, regions and shrinking steps, and then its table of ops."""
