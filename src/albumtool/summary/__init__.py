"""Choosing k photos with submodular functions. Arrays in, indices out."""
