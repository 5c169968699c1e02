"""Standardizing, and scores of a clustering."""
