"""TensorFlow as the judge of what is right, and the reference where TensorFlow is absent."""
