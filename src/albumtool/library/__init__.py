"""Splitting a camera roll into events, and naming them."""
