"""Spreads bright light, as a lens does."""
