"""OpenEXR frames, out and in."""
