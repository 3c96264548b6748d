"""People in a depth camera's pictures, and I2I's reading of what they do."""
