"""The web server. A request passes `connections`, `access_control`, a route, and one of the `request_queues`."""
