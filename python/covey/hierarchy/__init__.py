"""Agglomerative and divisive trees."""
