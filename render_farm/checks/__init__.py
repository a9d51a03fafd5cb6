"""Checks on scenes, frames and finished files."""
