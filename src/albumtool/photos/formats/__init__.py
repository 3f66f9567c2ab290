"""The structure of each file format: where its size and metadata lie, and whether it is whole.

Nothing here decodes pixels.
"""
