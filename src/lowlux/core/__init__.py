"""The plain data that travels between stages, and the geometry that they share."""
