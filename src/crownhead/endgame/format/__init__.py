"""The tablebase format: values, position indexing, compression and files."""
