"""Keeps particles on the device, and steps them there. The space pass draws them."""
