"""Identity over time, corrected keypoints, and where to look next."""
