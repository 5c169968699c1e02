"""Turns what callers pass into what the core takes, and refuses the rest with a reason."""
