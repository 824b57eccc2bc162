"""The command-line option that corresponds to each `Remedy` of the library."""

from crownhead.errors import Remedy

_REMEDY_TEXTS = {
    Remedy.OVERWRITE: "Choose another name, or add --overwrite",
    Remedy.CHOOSE_VARIANT: "Name the game with --variant",
    Remedy.CHOOSE_ENCODING: "Name the encoding with --encoding",
}


def format_problem(problem: object) -> str:
    """Return the message of an exception or a PDN problem, followed by the option that resolves it."""
    if variants := getattr(problem, "variants", None):
        *other_variants, last_variant = variants
        choices = f"{', '.join(other_variants)} or {last_variant}" if other_variants else last_variant
        return f"{problem}. Give --variant {choices}"
    return append_remedy(str(problem), getattr(problem, "remedy", None))


def append_remedy(text: str, remedy: Remedy | None) -> str:
    return f"{text}. {_REMEDY_TEXTS[remedy]}" if remedy else text
