"""How light becomes codes."""
