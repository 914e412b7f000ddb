"""Keeps users' text harmless wherever it is shown."""


def printable(text: str) -> str:
    """Text on one line, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def starts_formula(text: str) -> bool:
    """Whether a spreadsheet would run a cell with this text."""
    return text.startswith(tuple("=+-@\t\r "))


def as_cell(text: str) -> str:
    """Text that a spreadsheet shows and does not run; a plain number stays a number."""
    plain_number = text[1:].replace(".", "", 1).isdigit()
    return f"'{text}" if starts_formula(text) and not plain_number else text
