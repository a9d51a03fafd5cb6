"""The fireworks system."""
