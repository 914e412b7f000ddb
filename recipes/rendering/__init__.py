"""Draws the VALID avatars in random poses, clothes and light."""
