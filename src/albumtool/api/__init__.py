"""A file for each everyday verb: check the arguments, call the layer below, return."""
