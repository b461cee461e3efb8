"""The HTTP layer: routes, pages, websockets and access control."""
