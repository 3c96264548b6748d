"""From each live camera to its pipeline."""
