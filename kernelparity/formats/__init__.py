"""The files that users keep or write: cases, known findings and vectors."""
