"""Labelled motion in three dimensions, and what a camera and a pose model make of it."""
