"""The REST, websocket and page routes."""
