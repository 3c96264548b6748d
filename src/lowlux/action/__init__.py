"""What each person is doing, read from their last few seconds."""
