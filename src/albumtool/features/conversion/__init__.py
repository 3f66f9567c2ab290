"""The parts from which `quantize` builds the int8 backbone."""
