"""SVG files, which resvg draws once they have been made plain and self-contained."""
