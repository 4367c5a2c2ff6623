"""Failures that a user can act on."""


class SurefootError(Exception):
    """Its message is one line that names the cause and says what to do; interfaces show it without a traceback."""


class CancelledError(SurefootError):
    """The user stopped the job."""
