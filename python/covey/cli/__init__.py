"""The `covey` command."""

import os
import re
import sys
from collections.abc import Sequence

from covey.cli.outputs import check_paths, deliver
from covey.cli.parser import build_parser

_OPTIONS = "sep|decimal|skip|sheet|encoding|missing|drop|target|metric|method|mode"


def in_shell_words(message: str) -> str:
    """A library message, with keyword arguments spelt as options."""
    message = re.sub(r"(^|but )[XB] (has|lacks|is)", r"\1the input \2", message)
    message = re.sub(r"column \d+ \(('.*?')\)", r"column \1", message)
    message = message.replace("header=True", "--header").replace("header=False", "--no-header")
    message = message.replace("n_bins=None", "--n-bins 0")
    message = message.replace(
        "Leave that column out", "Leave that column out with --drop or --target"
    )
    message = re.sub(rf"\b({_OPTIONS})=(?=['\d])", r"--\1 ", message)
    return re.sub(rf"\b({_OPTIONS})=", r"--\1", message)


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        check_paths(options)
        report = options.run(options)
        report.notes = [in_shell_words(note) for note in report.notes]
        deliver(report, options)
    except KeyboardInterrupt:
        print("covey: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as head, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, TypeError, OSError, MemoryError, ImportError) as error:
        named = isinstance(error, OSError) and error.filename
        message = (
            f"{error.filename}: {error.strerror}"
            if named and isinstance(error, OSError)
            else in_shell_words(str(error))
        )
        print("covey: error:", " ".join(message.split()) or "out of memory", file=sys.stderr)
        return 1
    return 0
