"""Which files are one photo, and which of them could go without loss."""
