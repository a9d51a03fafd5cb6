"""Screening for flashes that can cause seizures."""
