"""Boxes and 17 COCO keypoints per person, from swappable estimators."""
