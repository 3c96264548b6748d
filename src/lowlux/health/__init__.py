"""Whether a camera can still see: too dark, covered, frozen or moved."""
