"""Fits the light stage and the pose network to a site's darkness."""
