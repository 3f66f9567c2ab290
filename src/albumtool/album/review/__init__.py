"""`review`: a summary that its owner changes one photo at a time."""
