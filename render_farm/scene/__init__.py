"""Scene files, read and validated."""
