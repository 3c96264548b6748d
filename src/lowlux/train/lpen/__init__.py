"""`lowlux train lpen`: a pose network of the user's own."""
