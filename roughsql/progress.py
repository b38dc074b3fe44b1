"""What a run tells its caller while it works."""

from roughsql import signals


class Progress:
    """Hears about a run. This one stays silent; the command's draws on the terminal."""

    def stage(self, text: str) -> None:
        """The run has moved on to what `text` describes."""

    def statement(self, sql: str, seconds: float) -> None:
        """An engine has finished a statement."""

    def committing(self) -> None:
        """Results are about to take the place of old ones, which can't be undone."""
        signals.hold()

    def warn(self, text: str) -> None:
        """The user should know something that is not part of the result."""
