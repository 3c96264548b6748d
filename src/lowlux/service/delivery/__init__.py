"""From the outbox to webhooks, MQTT and people."""
