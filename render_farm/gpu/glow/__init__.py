"""Draws splats of light."""
