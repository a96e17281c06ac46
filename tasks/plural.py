"""Counted nouns. Importing this loads no other module."""


def count(number: int, noun: str) -> str:
    """Such as "1 regime" or "1,200 watches"."""
    plural = "es" if noun.endswith("ch") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
