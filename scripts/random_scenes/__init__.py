"""Seeded random scenes that are valid, for testing the promise far from the presets."""
