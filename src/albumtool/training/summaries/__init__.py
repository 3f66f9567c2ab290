"""Learning and measuring mixtures."""
