"""A layer that shows an SVG file."""
