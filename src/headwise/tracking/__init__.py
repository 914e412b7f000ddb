"""Follows heads from frame to frame."""
