"""The web server: routes, access control and request queues."""
