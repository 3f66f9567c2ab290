"""Training and measuring PETA."""
