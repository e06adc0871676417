"""The networks, and the equations of both papers."""
