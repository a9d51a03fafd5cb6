"""Turns saver scenes into paintings."""
