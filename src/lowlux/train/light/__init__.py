"""`lowlux train light`: the denoiser and the curve network."""
