"""PDFs to print: a photo book and a wall calendar."""
