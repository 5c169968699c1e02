"""Flat clusterings and their scores."""
