"""PETA: naming an album's event and weighing its photos."""
