"""Turns a drawing into a frame. Knows no system and no scene format."""
