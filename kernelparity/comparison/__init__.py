"""Whether two outcomes agree, and by which allowance."""
