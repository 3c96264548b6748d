"""`lowlux watch`: cameras in, alarms out, and a console."""
