"""The pose network as it is trained: its additions for the dark, and its losses."""
