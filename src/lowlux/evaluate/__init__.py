"""Scores the alarms against labelled footage."""
