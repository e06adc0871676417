"""The exception whose message is shown to users without a traceback."""


class KgqaError(Exception):
    """Bad input or a broken installation. The message names the cause and, where there is one, the cure."""
