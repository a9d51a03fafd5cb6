"""Turns frames of footage into light."""
