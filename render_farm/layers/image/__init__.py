"""A layer that shows a raster picture."""
