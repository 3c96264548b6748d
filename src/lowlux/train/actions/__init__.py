"""The action recogniser, and the ways to train it."""
