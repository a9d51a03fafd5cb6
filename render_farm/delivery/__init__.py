"""Turns frames into files."""
