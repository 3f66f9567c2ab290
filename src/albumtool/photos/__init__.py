"""Finding files, decoding them, and reading capture metadata. Knows no model."""
