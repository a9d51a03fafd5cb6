"""Advisories: what is valid in a scene, and still unlikely to be meant."""
