"""Turns WGSL in ordinary notation into WGSL that gives the same bits on every adapter. See docs/shaders.md."""
