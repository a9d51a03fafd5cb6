"""The pass that draws a `Painting`. docs/painter.md shows how its parts fit."""
