"""Rewritten formula text that maps back to the original, so that errors quote what the user typed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

type Span = tuple[int, int]

MAX_DEPTH = 40
_CONTEXT_LENGTH = 16  # Characters quoted on each side of an error.


class FormulaError(ValueError):
    """An error at `span`, a range of offsets in the text that was being parsed."""

    def __init__(self, span: Span, message: str) -> None:
        super().__init__(message)
        self.span = span


@dataclass
class SourceText:
    """`text`, a rewriting of `original`. `spans` holds the range in `original` of each of its characters."""

    original: str
    text: str = ""
    spans: list[Span] = field(default_factory=list)

    @classmethod
    def from_original(cls, original: str) -> Self:
        return cls(original, original, [(offset, offset + 1) for offset in range(len(original))])

    def get_original_span(self, start: int, end: int) -> Span:
        spans = self.spans[start:end]
        return (min(spans)[0], max(spans)[1]) if spans else (len(self.original), len(self.original))

    def replace_spans(self, replacements: list[tuple[Span, str]]) -> None:
        """Apply `replacements`, whose spans must be non-empty, disjoint and in ascending order."""
        text, spans, offset = "", [], 0
        for (start, end), replacement in replacements:
            text += self.text[offset:start] + replacement
            spans += self.spans[offset:start] + [self.get_original_span(start, end)] * len(replacement)
            offset = end
        self.text, self.spans = text + self.text[offset:], spans + self.spans[offset:]

    def replace_matches(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> None:
        """Replace each match of `pattern` with `replacement`, as `re.sub` does."""
        self.replace_spans(
            [
                (match.span(), replacement(match) if callable(replacement) else match.expand(replacement))
                for match in re.finditer(pattern, self.text)
            ]
        )

    def format_error(self, error: FormulaError) -> str:
        """Return the message of `error` with an excerpt. »« mark it, since a caret needs a fixed-width font."""
        formula, (start, end) = self.original, self.get_original_span(*error.span)
        before = ("…" if start > _CONTEXT_LENGTH else "") + formula[max(start - _CONTEXT_LENGTH, 0) : start]
        after = formula[end : end + _CONTEXT_LENGTH] + ("…" if len(formula) > end + _CONTEXT_LENGTH else "")
        error_text = formula[start:end][: 2 * _CONTEXT_LENGTH] or " "
        return f"{error}. At character {start + 1}: {before}»{error_text}«{after}"
