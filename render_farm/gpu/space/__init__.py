"""Draws a Space: bodies and sprites, binned and shaded in compute shaders."""
