"""LPEN, the light bottom-up network: it finds all joints first, and then whose they are."""
