"""Dark training pictures, from lit ones and unlabelled references."""
