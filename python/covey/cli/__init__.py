"""The `covey` command."""

import os
import sys
from collections.abc import Sequence

from covey._messages import for_shell
from covey.cli.outputs import check_paths, deliver
from covey.cli.parser import build_parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        check_paths(options)
        report = options.run(options)
        report.notes = [for_shell(note) for note in report.notes]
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
            else for_shell(error)
        )
        print("covey: error:", " ".join(message.split()) or "out of memory", file=sys.stderr)
        return 1
    return 0
