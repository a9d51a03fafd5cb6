"""Turns a canvas into an output's planes."""
