"""What is kept in the data folder: the database, snapshots and clips."""
