"""Makes dark pictures fit for a pose network."""
