"""Scenes and sequences in the idle-screens JSON format: their rules, steering paths and timelines."""
