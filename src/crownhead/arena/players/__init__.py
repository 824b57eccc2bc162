"""The built-in and external players, their command-line syntax, and their fingerprints."""
