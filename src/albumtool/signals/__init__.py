"""What is known of each photo: appeal, junk, near-copies and the owner's marks."""
