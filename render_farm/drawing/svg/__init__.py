"""SVG files as artwork. Nothing here opens a file or a connection."""
