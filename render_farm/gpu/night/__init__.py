"""Draws a Night: points of light summed in integers, their glare, and the air, shore and water round them."""
