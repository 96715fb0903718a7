"""Seeing and correcting a run in a browser."""
