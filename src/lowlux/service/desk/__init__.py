"""From the cameras' events to alarms, and who is told of them when."""
