"""Network definitions. The only package that needs PyTorch (the `train` extra)."""
