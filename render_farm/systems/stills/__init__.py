"""Layers that do not move by themselves: text, SVG and images."""
