"""Text for users, spelt both for a Python caller and for the command line."""

from typing import Self

_DATA_ARGUMENTS = ("X", "B", "table")


class Message(str):
    """Text as a Python caller reads it. `shell` says the same in the command's words."""

    shell: str

    def __new__(cls, text: str, shell: str | None = None) -> Self:
        self = super().__new__(cls, text)
        self.shell = str(text) if shell is None else shell
        return self


class Note(Message):
    """What a reader skipped or decided. A doubt is a decision that the user should check."""

    remark: str
    is_doubt: bool

    def __new__(cls, remark: str, *, is_doubt: bool = False) -> Self:
        mark = "check: " if is_doubt else ""
        self = super().__new__(cls, mark + remark, mark + for_shell(remark))
        self.remark = str(remark)
        self.is_doubt = is_doubt
        return self


def for_shell(subject: object) -> str:
    """A message, a note or an error in the command's words, if it has any."""
    if hasattr(subject, "shell"):
        return str(subject.shell)
    if isinstance(subject, Exception):
        match subject.args:
            case [Message() as text]:
                return text.shell
    return str(subject)


def message(template: str, **fields: object) -> Message:
    """The template filled in twice: with the fields, and with their shell spellings."""
    in_python = {name: str(field) for name, field in fields.items()}
    in_shell = {name: for_shell(field) for name, field in fields.items()}
    return Message(template.format_map(in_python), template.format_map(in_shell))


def option(name: str, value: str | int | None = None) -> Message:
    """A keyword argument, which is an option of the command: sep=';' or --sep ';'."""
    flag = "--" + name.replace("_", "-")
    if value is None:
        return Message(f"{name}=", flag)
    return Message(f"{name}={value!r}", f"{flag} {value!r}")


def argument(name: str) -> Message:
    """An argument by its name. The command has no name for its data."""
    return Message(name, "the input" if name in _DATA_ARGUMENTS else name)


LEAVE_COLUMN_OUT = Message("Leave that column out", "Leave that column out with --drop or --target")
