"""Labelled albums, in the layouts that `train` and `evaluate` read."""
