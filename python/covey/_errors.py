"""Errors that carry their facts as fields, so that no caller has to read a message."""

from covey._messages import LEAVE_COLUMN_OUT, Message, argument, message, option


class CellError(ValueError):
    """A bad value in one cell."""

    def __init__(self, input: str, value: str, row: int, column: int, rule: str) -> None:
        super().__init__(input, value, row, column, rule)
        self.input = input
        self.value = value
        self.row = row
        self.column = column
        self.rule = rule

    def __str__(self) -> str:
        return self._about(self.input)

    @property
    def shell(self) -> str:
        return self._about(argument(self.input).shell)

    def moved(self, rows: int) -> "CellError":
        """The same error, for data that has this many more rows in front."""
        return CellError(self.input, self.value, self.row + rows, self.column, self.rule)

    def _about(self, subject: str) -> str:
        return f"{subject} has {self.value} at row {self.row}, column {self.column}; {self.rule}"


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
