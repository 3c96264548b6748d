"""A drawn night scene, on which the real models and alarms can be shown."""
