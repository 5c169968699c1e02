"""Errors that carry their facts as fields, so that no caller has to read a message."""

from covey._messages import LEAVE_COLUMN_OUT, Message, message, option


class RowError(ValueError):
    """A bad value in one row."""

    def __init__(self, before: str, row: int, after: str) -> None:
        super().__init__(before, row, after)
        self.before, self.row, self.after = before, row, after

    def __str__(self) -> str:
        return f"{self.before}{self.row}{self.after}"

    def moved(self, rows: int) -> "RowError":
        """The same error, for data that has this many more rows in front."""
        return RowError(self.before, self.row + rows, self.after)


class TooFewDistinctRows(ValueError):
    """More clusters were asked for than there are different rows."""

    def __init__(self, message: str, distinct: int) -> None:
        super().__init__(message, distinct)
        self.distinct = distinct

    def __str__(self) -> str:
        return str(self.args[0])

    @property
    def shell(self) -> str:
        rows = "row" if self.distinct == 1 else "rows"
        return f"the input has only {self.distinct} distinct {rows}, too few for so many clusters"


class NotNumeric(TypeError, ValueError):
    """Text or a time where numbers are needed: a bad type of column, or a bad value in one."""

    ADVICE = message(
        "{leave}, or build a tree on mixed columns with {gower}",
        leave=LEAVE_COLUMN_OUT,
        gower=option("metric", "gower"),
    )

    def __init__(self, cause: str, advice: str = ADVICE) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return str(self._message())

    @property
    def shell(self) -> str:
        return self._message().shell

    def _message(self) -> Message:
        template = "{cause}. {advice}" if self.advice else "{cause}"
        return message(template, cause=self.cause, advice=self.advice)
