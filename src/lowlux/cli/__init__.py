"""The `lowlux` command. Commands import the heavy parts only when they run."""
