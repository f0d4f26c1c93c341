"""The MQTT feed: the connection, the embedded broker, the topics and their schemas."""
