"""Fonts, shaping and paragraphs: text as outlines."""
