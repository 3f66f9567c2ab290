"""When and where a photo was taken, and its owner's marks: a file for each source."""
