"""How much there is to see in a picture."""
