"""Making cases: named choices, and NumPy code that expands them into tensors."""
