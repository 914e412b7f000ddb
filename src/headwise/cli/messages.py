"""Messages for standard error."""

import sys

from headwise.output.text import printable


def complain(message: str) -> None:
    """One line that names a fault."""
    print(f"headwise: {printable(message)}", file=sys.stderr)
