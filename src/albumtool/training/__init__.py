"""All that only `train`, `learn`, `evaluate` and the rebuild scripts need."""
