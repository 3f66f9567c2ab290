"""Converting the image model to int8 for the CPU."""
