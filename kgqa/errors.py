"""The one error that users are meant to read."""


class KgqaError(Exception):
    """Bad input or a broken installation. The message names the cause and, where there is one, the cure."""
