"""Errors that carry their facts as fields, so that no caller has to read a message."""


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


class NotNumeric(TypeError, ValueError):
    """Text or a time where numbers are needed: a bad type of column, or a bad value in one."""

    ADVICE = "Leave that column out, or build a tree on mixed columns with metric='gower'"

    def __init__(self, cause: str, advice: str = ADVICE) -> None:
        super().__init__(cause, advice)
        self.cause, self.advice = cause, advice

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}" if self.advice else self.cause
