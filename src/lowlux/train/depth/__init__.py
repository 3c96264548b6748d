"""Training I2I on labelled depth clips, and the paper's sweep over its threshold."""
