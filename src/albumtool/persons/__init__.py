"""Faces into people, and their names. `albumtool.people` is the function that lists them."""
