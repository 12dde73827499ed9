"""The parser turns an expression's text into its tree. It knows no table, and runs nothing."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from knn_desktop.data.expressions.tokens import Token, TokenKind, doubtful_spellings, tokens_of
from knn_desktop.data.limits import MAX_MAGNITUDE
from knn_desktop.data.notes import quoted
from knn_desktop.util.errors import InputError

MAX_LENGTH = 10_000
MAX_DEPTH = 60
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")

_STRAY_BYTE = re.compile("[\ud800-\udfff]")  # how Python hands on a byte that is no character
_STRAYS = {
    **dict.fromkeys("\"'“", "This text has no closing quote."),
    **dict.fromkeys("[`", "This column name is not closed."),
    "&": "Write “and” to join conditions, or concat(a, b) to join texts.",
    "|": "Write “or” to join conditions.",
    "!": "Write “not” before a condition, or <> for “differs from”.",
    ";": "Separate values with commas, and write decimals with a point.",
}
_OPERAND_STARTS = ("", "(", "-", "+", "not", "and", "or", "true", "false", "null")
_NOT, _COMPARE, _NEGATE = 3, 4, 7
_PRECEDENCE = {
    **dict.fromkeys((*COMPARISONS, "in", "not", "between", "is"), _COMPARE),
    **{"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "^": 8},
}


class ExpressionError(InputError):
    """The fault lies in `expression[start:stop]`, and the message marks that place."""

    def __init__(self, reason: str, expression: str, start: int, stop: int) -> None:
        first = max(0, start - 40)
        shown = "".join(c if c.isprintable() else " " for c in expression[first : first + 80])
        marks = " " * (start - first) + "^" * max(1, min(stop, first + 80) - start)
        super().__init__(f"{reason}\n  {shown}\n  {marks}")
        self.reason = reason
        self.expression = expression
        self.start = start
        self.stop = stop


class NodeKind(Enum):
    NUMBER = auto()
    TEXT = auto()
    COLUMN = auto()
    CALL = auto()  # of a function or an operator


_LEAVES = {
    TokenKind.NUMBER: NodeKind.NUMBER,
    TokenKind.TEXT: NodeKind.TEXT,
    TokenKind.COLUMN: NodeKind.COLUMN,
    TokenKind.WORD: NodeKind.COLUMN,
}


@dataclass(frozen=True, eq=False)
class Node:
    kind: NodeKind
    text: str
    start: int
    stop: int
    arguments: tuple["Node", ...] = ()

    @cached_property
    def depth(self) -> int:
        return 1 + max((argument.depth for argument in self.arguments), default=0)


@lru_cache(maxsize=64)
def parse(expression: str) -> Node:
    """Return the expression's tree, or raise ExpressionError at the first fault."""
    if len(expression) > MAX_LENGTH:
        reason = f"The expression has {len(expression):,} characters; the limit is {MAX_LENGTH:,}."
        raise ExpressionError(reason, expression, MAX_LENGTH, len(expression))
    if stray := _STRAY_BYTE.search(expression):
        raise ExpressionError(
            "This byte is no character. Type it again.", expression, *stray.span()
        )
    if doubt := next(doubtful_spellings(expression), None):
        raise ExpressionError(doubt.reason, expression, doubt.start, doubt.stop)
    return _Parser(expression).whole()


class _Parser:
    def __init__(self, expression: str) -> None:
        self._expression = expression
        self._tokens = tokens_of(expression)
        self._at = self._depth = 0

    def whole(self) -> Node:
        self._take("=")  # as a spreadsheet's formula starts
        node = self._operation(0)
        if self._next.kind is not TokenKind.END:
            raise self._unexpected("an operator such as +, = or “and”")
        return node

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    @property
    def _sign(self) -> str:
        return self._next.sign

    def _take(self, sign: str) -> bool:
        found = self._sign == sign
        self._at += found
        return found

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(quoted(sign))

    def _fault(self, reason: str, start: int, stop: int) -> ExpressionError:
        return ExpressionError(reason, self._expression, start, stop)

    def _unexpected(self, wanted: str) -> ExpressionError:
        token = self._next
        before = self._tokens[self._at - 1]
        if token.kind is TokenKind.END:
            reason = f"The expression ends where it needs {wanted}."
        elif token.kind is TokenKind.OTHER and token.text in _STRAYS:
            reason = _STRAYS[token.text]
        elif token.kind is TokenKind.WORD and token.text.lower() in ("like", "ilike"):
            reason = 'Write contains(x, "text"), startswith(x, "text") or endswith(x, "text").'
        elif before.kind is TokenKind.WORD and token.kind in (TokenKind.WORD, TokenKind.NUMBER):
            words = self._expression[before.start : token.stop]
            reason = f'Write a column with spaces as [{words}], and a text as "{words}".'
            return self._fault(reason, before.start, token.stop)
        else:
            reason = f"Expected {wanted}, not {quoted(token.text)}."
        return self._fault(reason, token.start, token.stop)

    def _call(self, name: str, start: int, *arguments: Node) -> Node:
        node = Node(NodeKind.CALL, name, start, self._tokens[self._at - 1].stop, arguments)
        self._check_depth(node.depth, node.start, node.stop)
        return node

    def _check_depth(self, depth: int, start: int, stop: int) -> None:
        if depth > MAX_DEPTH:
            reason = f"The expression is nested too deeply; the limit is {MAX_DEPTH} levels."
            raise self._fault(reason, start, stop)

    def _operation(self, above: int) -> Node:
        """Parse operands joined by the operators whose precedence is higher than `above`."""
        start = self._next.start
        self._depth += 1
        self._check_depth(self._depth, start, self._next.stop)
        left = self._operand()
        while _PRECEDENCE.get(self._sign, 0) > above:
            sign = self._sign
            precedence = _PRECEDENCE[sign]
            if precedence == _COMPARE:
                left = self._comparison(left, start)
            elif sign in ("and", "or"):
                parts = [left]
                while self._take(sign):
                    parts.append(self._operation(precedence))
                left = self._call(sign, start, *parts)
            else:
                self._at += 1
                # 2^3^2 is 2^(3^2).
                left = self._call(sign, start, left, self._operation(precedence - (sign == "^")))
        self._depth -= 1
        return left

    def _comparison(self, left: Node, start: int) -> Node:
        parts = []
        left_start = start
        while (sign := self._sign) in COMPARISONS:  # 1 < x < 5 makes both comparisons
            self._at += 1
            right_start = self._next.start
            right = self._operation(_COMPARE)
            parts.append(self._call(sign, left_start, left, right))
            left = right
            left_start = right_start
        if parts:
            return parts[0] if len(parts) == 1 else self._call("and", start, *parts)
        if self._take("is"):
            negated = self._take("not")
            if self._next.text.lower() not in ("blank", "null"):
                raise self._unexpected("“blank”")
            self._at += 1
            node = self._call("blank", start, left)
        else:
            negated = self._take("not")
            if self._take("between"):
                low = self._call(">=", start, left, self._operation(_COMPARE))
                self._expect("and")
                high = self._call("<=", start, left, self._operation(_COMPARE))
                node = self._call("and", start, low, high)
            else:
                self._expect("in")
                node = self._call("in", start, left, *self._list())
        return self._call("not", start, node) if negated else node

    def _list(self) -> list[Node]:
        self._expect("(")
        items = [] if self._sign == ")" else [self._operation(0)]
        while self._take(","):
            items.append(self._operation(0))
        self._expect(")")
        return items

    def _operand(self) -> Node:
        kind, text, start, stop = self._next
        sign = self._sign
        if kind in (TokenKind.END, TokenKind.OTHER) or sign not in _OPERAND_STARTS:
            raise self._unexpected("a column, a number or a text")
        self._at += 1
        if kind is TokenKind.NUMBER and float(text) > MAX_MAGNITUDE:
            raise self._fault(f"Numbers go up to {MAX_MAGNITUDE:g}.", start, stop)
        if (kind is TokenKind.WORD or sign in ("and", "or")) and self._sign == "(":
            return self._call(text.lower(), start, *self._list())
        match sign:
            case "":
                return Node(_LEAVES[kind], text, start, stop)
            case "(":
                inner = self._operation(0)
                self._expect(")")
                return inner
            case "+":
                return self._operation(_NEGATE)
            case "-":
                return self._call("negate", start, self._operation(_NEGATE))
            case "not":
                return self._call("not", start, self._operation(_NOT))
            case "true" | "false" | "null":
                return self._call(sign, start)
        self._at -= 1
        raise self._unexpected("a column, a number or a text")
