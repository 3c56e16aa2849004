"""A backup is one SQLite file, whichever database it came from or goes to."""
