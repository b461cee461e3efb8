"""Rewriting of text pasted from a PDF, Word, LaTeX or MATLAB in the tokenizer's plain notation."""

import re
import unicodedata

from app.formula.latex import translate_latex
from app.formula.source import FormulaError, SourceText

_MATH_LETTER = "[\U0001d400-\U0001d7cb]"
_FONT_VARIANTS = "[\U0001d400-\U0001d7ff\uff01-\uff5eℎℯⅇ]"  # Mathematical and full-width forms.
_INVISIBLE = "[\u200b-\u200f\u2060-\u2062\ufeff▒]"  # Word's linear format puts ▒ after a sum's limits.
_SYMBOLS = (
    dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("×·⋅∗∙", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | {
        "∣": "|",
        "〖": "(",
        "〗": ")",
        "【": "[",
        "】": "]",
        "⌊": "(floor(",
        "⌈": "(ceil(",
        "⌋": "))",
        "⌉": "))",
    }
)
_GROUP = r"\{[^{}]{1,40}\}"


def normalize_spelling(source: SourceText) -> None:
    """Rewrite `source` in plain notation."""
    _normalize_characters(source)
    if wrapper := re.fullmatch(
        r"(?s)\s*(\{)\s*\\(?:display|text)style.*(\})\s*", source.text
    ):  # Wikipedia's.
        source.replace_spans([(wrapper.span(1), ""), (wrapper.span(2), "")])
    source.replace_matches(r"^[\s$]+|\$[\s$.,]*$|&(?=\s*[-+=\\])", " ")
    translate_latex(source)
    source.replace_matches(f"[{''.join(_SYMBOLS)}]", lambda match: _SYMBOLS[match[0]])
    _normalize_subscripts(source)
    _normalize_matlab(source)
    if not re.search(r"(?<![\w.])[0-9]++\.\s*$", source.text):  # That point belongs to a number.
        source.replace_matches(r"[;,.][\s;]*$", "")


def _normalize_characters(source: SourceText) -> None:
    # A PDF made by Word yields every italic letter twice, which would read as a square.
    if not re.search(_MATH_LETTER, re.sub(rf"({_MATH_LETTER})\1", "", source.text)):
        source.replace_matches(rf"({_MATH_LETTER})\1", r"\1")
    source.replace_matches(_FONT_VARIANTS, lambda match: unicodedata.normalize("NFKC", match[0]))
    source.replace_matches(_INVISIBLE, " ")
    source.replace_matches(
        "[₀-₎]*[ᵢⱼₖₙ][₀-₎ᵢⱼₖₙ]*", lambda match: f"_{{{unicodedata.normalize('NFKC', match[0])}}}"
    )
    source.replace_matches(
        "[⁰¹²³⁴-⁾]*[ⁱⁿˣʸ][⁰¹²³⁴-⁾ⁱⁿˣʸ]*", lambda match: f"^{{{unicodedata.normalize('NFKC', match[0])}}}"
    )


def _normalize_subscripts(source: SourceText) -> None:
    source.replace_matches(r"(?<!\s)\s++_\s*|_\s+", "_")
    if re.search(r"_[{(]?\s*[ijk]\b", source.text):  # Without an index, Σ and Π are letters.
        source.replace_matches("[ΣΠ]", lambda match: "∑" if match[0] == "Σ" else "∏")
    source.replace_matches(r"\b(sum|prod)(?=_[{(])", lambda match: "∑" if match[0] == "sum" else "∏")
    # x^2_i is x_i^2, but the subscript in e^x_1 belongs to the exponent.
    source.replace_matches(rf"(\^\s*(?:{_GROUP}|[0-9])|(?<=[∑∏])\^\w)(_(?:{_GROUP}|[^\W_]))", r"\2\1")
    source.replace_matches(r"_[{(]\s*([0-9]+|[a-z]{2,})\s*[})]", r"_\1 ")


def _normalize_matlab(source: SourceText) -> None:
    if ellipsis := re.search(r"[-+*]\s*(\.\.\.|…)\s*[-+*]", source.text):
        raise FormulaError(ellipsis.span(1), "Write out every term, or a sum such as \\sum_{i=1}^{10} x_i^2")
    source.replace_matches(r"\.\.\.(?!\s*,)", " ")  # A line continuation.
    source.replace_matches(r"\.(?=[*/^])", "")  # Element-wise operators.
    source.replace_matches(r"(?<=\w\()\s*:\s*,\s*(?=\w+\s*\))", "")  # x(:, 1) is variable 1 of every point.
    source.replace_matches(r"\b(length|numel|len)\(\s*\w+\s*\)", " n ")
