"""The messages that a run's websocket subscribers receive."""
