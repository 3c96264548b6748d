"""Pictures with their people, which the pose networks learn from."""
