"""Plane geometry: paths, and the regions that they fill or stroke."""
