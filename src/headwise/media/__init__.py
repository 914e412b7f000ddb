"""Reads photos and video into frames."""
