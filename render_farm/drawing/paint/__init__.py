"""Paintings: ordered vector shapes and images over a background, as plain arrays."""
