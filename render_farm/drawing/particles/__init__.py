"""Particles that the device steps: what describes them, and the formulas that move them."""
