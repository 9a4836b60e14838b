"""The data that every other part shares: cases, dtypes, regions and their lossless encoding."""
