"""Past one machine: files and cameras on a Ray cluster."""
