"""The settings, and the YAML file that holds them."""
