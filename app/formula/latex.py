"""Translation of LaTeX commands to plain notation. Braces stay, since they group like any bracket."""

import re
import unicodedata

from app.formula.source import MAX_DEPTH, FormulaError, SourceText, Span

WIDE_SPACE = "\N{EM SPACE}"  # \quad, which may separate a formula from its parameters.

_COMMAND_PATTERN = re.compile(
    r"""\\(?:begin|end|label|tag)\*?\s*\{[^{}]*\}
      | \\(?P<side>left|right|[bB]igg?[lr])\s*(?P<bar>\||\\[lr]?vert)
      | \\(?P<name>[a-zA-Z]+\*?(?<=name\*)|[a-zA-Z]+|.)
      | \S""",
    re.VERBOSE | re.DOTALL,
)
_IGNORED_COMMANDS = (
    r"left|right|[bB]igg?[lr]?|(display|text)style|(no)?limits|nonumber|notag|rm|bf|[\s,;:!\\()\[\]]"
)
_FONT_COMMANDS = r"math(rm|bf|it|sf|op)|text(rm|bf|it)?|operatorname\*?|mbox|boldsymbol|bm|vec"
_SYMBOLS = {
    "{": "{",
    "}": "}",
    "cdot": "*",
    "times": "*",
    "ast": "*",
    "div": "/",
    "bmod": "%",
    "sum": "∑",
    "prod": "∏",
    "vert": "|",
    "lvert": "(abs(",
    "rvert": "))",
    "lfloor": "⌊",
    "rfloor": "⌋",
    "lceil": "⌈",
    "rceil": "⌉",
    "quad": WIDE_SPACE,
    "qquad": WIDE_SPACE,
    "lambda": " λ ",  # Unicode spells it "lamda".
} | dict.fromkeys(("dots", "ldots", "cdots"), "…")
_BARE_FUNCTION_PATTERN = re.compile(r"\\(sin|cos|tan|ln|log|exp)\s*$")


def translate_latex(source: SourceText) -> None:
    """Replace the LaTeX commands in `source`."""
    translator = _Translator(source.text)
    while translator.translate_item(depth=0):
        pass
    source.replace_spans(sorted(translator.replacements.items()))


class _Translator:
    def __init__(self, text: str) -> None:
        self.text, self.offset = text, 0
        self.replacements: dict[Span, str] = {}
        self.last_span: Span = (0, 0)

    def translate_item(self, depth: int) -> str:
        """Translate the next character, command or group, and return its first token ("" at the end)."""
        if not (match := _COMMAND_PATTERN.search(self.text, self.offset)):
            return ""
        self.offset, self.last_span = match.end(), match.span()
        if depth > MAX_DEPTH:
            raise FormulaError(match.span(), f"Brackets may nest at most {MAX_DEPTH} deep")
        if match[0] == "{":
            while self.translate_item(depth + 1) not in ("}", ""):
                pass
        elif match["bar"]:
            self.replacements[match.span()] = "))" if match["side"].endswith(("right", "r")) else "(abs("
        elif match["name"]:
            self._translate_command(match["name"], match.span(), depth)
        elif match[0] != "\\" and match[0].startswith("\\"):
            self.replacements[match.span()] = " "
        return match[0]

    def _translate_command(self, name: str, span: Span, depth: int) -> None:
        if re.fullmatch(r"[dtc]?frac", name):
            self.replacements[span] = "(("
            self._translate_argument(span, depth, ")/(")
            self._translate_argument(span, depth, "))")
            is_argument = _BARE_FUNCTION_PATTERN.search(self.text, max(span[0] - 10, 0), span[0])
            if is_argument and re.match(r"\s*([a-zA-Z]|\\pi)", self.text[self.offset :]):
                raise FormulaError(span, f"It is unclear where the argument ends; write {is_argument[1]}(…)")
        elif name == "sqrt":
            opening, closing = "(sqrt(", "))"
            if degree := re.match(r"\s*\[\s*(\w+)\s*\]", self.text[self.offset :]):
                self.offset += degree.end()
                opening, closing = ("(cbrt(", "))") if degree[1] == "3" else ("((", f")^(1/{degree[1]}))")
            self.replacements[span[0], self.offset] = opening
            self._translate_argument(span, depth, closing)
        elif re.fullmatch(_FONT_COMMANDS, name):
            self.replacements[span] = " "
            self._translate_argument(span, depth, " ")
        else:
            self.replacements[span] = _translate_symbol(name, span)

    def _translate_argument(self, command_span: Span, depth: int, suffix: str) -> None:
        """Translate one argument without its braces, and append `suffix` to it."""
        start = len(self.text) - len(self.text[self.offset :].lstrip())
        first_token = self.translate_item(depth + 1)
        last_text = self.replacements.get(self.last_span, self.text[slice(*self.last_span)])
        if first_token in ("", "}"):
            raise FormulaError(command_span, "This command lacks an argument")
        if first_token == "{":
            if last_text != "}":
                raise FormulaError((start, start + 1), "This bracket is never closed")
            self.replacements[start, start + 1] = last_text = ""
        self.replacements[self.last_span] = last_text + suffix


def _translate_symbol(name: str, span: Span) -> str:
    if re.fullmatch(_IGNORED_COMMANDS, name):
        return " "
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if name in ("le", "leq", "ge", "geq", "in"):
        return "≤"  # The header parser reports any range in the same way.
    if name in ("|", "Vert", "lVert"):
        raise FormulaError(span, "Write a norm as a sum, as in \\sqrt{\\sum x_i^2}")
    try:
        case = "CAPITAL" if name[0].isupper() else "SMALL"
        return f" {unicodedata.lookup(f'GREEK {case} LETTER {name.removeprefix("var")}')} "
    except KeyError:
        return f" {name} " if name.isalpha() else f"\\{name}"  # A function, or an error for the tokenizer.
