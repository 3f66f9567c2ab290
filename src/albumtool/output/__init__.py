"""Folders, sidecars and pages."""
