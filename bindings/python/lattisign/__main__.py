"""The `lattisign` and `age-plugin-lattisign` programs."""

import signal
import sys
from collections.abc import Callable
from typing import NoReturn

from . import _native


def _run(program: Callable[[list[str]], int], name: str) -> NoReturn:
    # Python would only note a Ctrl-C, and wait for the program to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(program([name, *sys.argv[1:]]))


def main() -> NoReturn:
    """Runs `lattisign`."""
    _run(_native.run_program, "lattisign")


def age_plugin() -> NoReturn:
    """Runs `age-plugin-lattisign`."""
    _run(_native.run_age_plugin, "age-plugin-lattisign")


if __name__ == "__main__":
    main()
