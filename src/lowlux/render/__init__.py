"""Draws what the pipeline saw onto the frames."""
