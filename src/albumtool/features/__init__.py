"""From pixels to numbers: the backbone, quality signals, and their cache."""
