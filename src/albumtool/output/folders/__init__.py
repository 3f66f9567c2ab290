"""Summary folders and organized libraries."""
