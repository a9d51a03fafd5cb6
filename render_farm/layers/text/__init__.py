"""A layer of text."""
