"""Reading labelled albums and reference summaries."""
