"""This module splits an expression into tokens, and finds runs of them that read two ways."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple

from knn_desktop.data.parse.dates import is_date

KEYWORDS = ("and", "or", "not", "in", "between", "is", "true", "false", "null")
BARE_NAME = r"[^\W\d][\w.]*"

_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>{BARE_NAME})
    |(?P<column>\[(?:[^\]]|\]\])*\]|`[^`]*`)
    |(?P<text>"(?:[^"]|"")*"|'(?:[^']|'')*'|“[^”]*”)
    |(?P<sign><>|!=|==|<=|>=|\*\*|[-+*/%^=<>(),≠≤≥−])
    |(?P<other>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"==": "=", "!=": "<>", "≠": "<>", "≤": "<=", "≥": ">=", "**": "^", "−": "-"}
_YEAR = r"(?:19|20)\d\d"
_BARE_DATE = re.compile(rf"(?:{_YEAR}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2{_YEAR})(?![\w.])")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},0\d\d(?!\d)")
_PERCENT = (
    "The sign % gives a remainder, as in x % 2 or x % -2. For ten percent write 0.1, "
    "or 10 against a column that counts in percent."
)


class TokenKind(StrEnum):
    NUMBER = auto()
    WORD = auto()
    COLUMN = auto()  # a name in brackets
    TEXT = auto()
    SIGN = auto()  # an operator or a keyword
    OTHER = auto()
    END = auto()


class Token(NamedTuple):
    kind: TokenKind
    text: str  # without its quotes or brackets
    start: int
    stop: int

    @property
    def sign(self) -> str:
        """Return the operator or keyword, or an empty text for any other token."""
        return self.text if self.kind is TokenKind.SIGN else ""


class Doubt(NamedTuple):
    """The writer of `expression[start:stop]` may not have meant what the grammar makes of it."""

    reason: str
    start: int
    stop: int
    plainly: str  # a spelling that the grammar reads in the same way, and that leaves no doubt


def tokens_of(expression: str) -> list[Token]:
    """Return the expression's tokens, of which the last marks its end."""
    tokens = []
    for match in _TOKEN.finditer(expression):
        kind = TokenKind(match.lastgroup or "")
        text = match[0]
        if kind in (TokenKind.COLUMN, TokenKind.TEXT):
            text = text[1:-1].replace(text[-1] * 2, text[-1])
        elif kind is TokenKind.SIGN or text.lower() in KEYWORDS:
            kind = TokenKind.SIGN
            text = _SPELLINGS.get(text, text.lower())
        tokens.append(Token(kind, text, *match.span()))
    return [*tokens, Token(TokenKind.END, "", len(expression), len(expression))]


def doubtful_spellings(expression: str) -> Iterator[Doubt]:
    """Yield each percentage, date without quotes, and number with a thousands comma."""
    tokens = tokens_of(expression)
    for at, token in enumerate(tokens):
        if token.sign == "%" and at > 0:
            yield from _percentage(expression, *tokens[at - 1 : at + 3])
        elif token.kind is TokenKind.NUMBER:
            if (date := _BARE_DATE.match(expression, token.start)) and is_date(date[0]):
                reason = f'Write a date in quotes, as in "{date[0]}", or arithmetic with spaces.'
                yield Doubt(reason, *date.span(), re.sub("[-/]", r" \g<0> ", date[0]))
            elif number := _THOUSANDS.match(expression, token.start):
                reason = "Write a number without commas, or put a space between two values."
                comma = token.stop
                yield Doubt(reason, comma, comma + 1, number[0][comma - token.start] + " ")


def _percentage(
    expression: str, before: Token, percent: Token, after: Token, next_after: Token | None = None
) -> Iterator[Doubt]:
    """A remainder has an operand after its sign. Only spaces tell `x % -2` from `10% - 2`."""
    if next_after and (
        after.sign in ("+", "-") or (after.sign in ("and", "or") and next_after.sign == "(")
    ):
        is_spaced = before.stop < percent.start and percent.stop < after.start
        if not (is_spaced and after.stop == next_after.start):
            space = " " if before.stop == percent.start else ""
            yield Doubt(_PERCENT, percent.start, next_after.start, f"{space}% {after.sign}")
    elif after.kind is TokenKind.END or after.sign not in ("", "(", "not", "true", "false", "null"):
        yield Doubt(_PERCENT, percent.start, percent.stop, expression[percent.start])
