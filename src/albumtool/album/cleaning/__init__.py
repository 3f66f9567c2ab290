"""`clean`: what could go, and moving what the owner approves."""
