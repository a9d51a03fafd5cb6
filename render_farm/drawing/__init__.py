"""Drawings: plain arrays of primitives, between the systems and the GPU."""
