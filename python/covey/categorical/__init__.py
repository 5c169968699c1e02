"""Clustering records of categories."""
