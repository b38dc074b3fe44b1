"""What a run tells its caller while it works."""


class Progress:
    """Hears about a run. This one stays silent; the command's progress draws progress."""

    def stage(self, text: str) -> None:
        """The run has moved on to what `text` describes."""

    def statement(self, sql: str, seconds: float) -> None:
        """An engine has finished a statement."""

    def warn(self, text: str) -> None:
        """The user should know something that is not part of the result."""
