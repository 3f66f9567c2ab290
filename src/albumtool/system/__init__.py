"""Files, folders, threads and processes. Nothing here knows what a photo is."""
