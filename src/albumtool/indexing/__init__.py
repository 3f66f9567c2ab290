"""One pass over each file, from bytes to embedding and quality, and the cache of its results."""
