"""Draws groups, with their filters and mattes."""
