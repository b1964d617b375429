"""Where the ``amlstats`` command starts."""

import os
import signal


def main() -> None:
    # Nothing needs cleaning up while the libraries load, so Ctrl-C ends it at once, with no traceback.
    signal.signal(signal.SIGINT, lambda number, _: os._exit(128 + number))
    from amlstats import cli

    cli.main()


if __name__ == "__main__":
    main()
