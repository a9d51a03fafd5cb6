"""A layer that is another scene."""
