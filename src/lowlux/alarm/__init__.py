"""Body measures, zones, and the state machines that make one event per incident."""
