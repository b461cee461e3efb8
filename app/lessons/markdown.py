"""The Markdown dialect of lessons: CommonMark with tables, formulas, images and expressions in braces."""

from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from app.lessons.block import LessonError
from app.lessons.images import Image
from app.lessons.mathml import convert_latex

_MATH_TOKEN_TYPES = ("math_inline", "math_inline_double", "math_block")


def parse_markdown(text: str) -> tuple[list[Token], list[Image]]:
    """Return the tokens of `text`, ready for `render_html`, and its images."""
    tokens, images = _MARKDOWN.parse(text), []
    for token, line in iter_tokens(tokens):
        if token.type in _MATH_TOKEN_TYPES:
            try:
                token.meta["html"] = convert_latex(token.content, is_block=token.type != "math_inline")
            except ValueError as error:
                formula = token.content.strip()[:100]
                raise LessonError(line, f"Cannot read the formula {formula}: {error}") from None
        elif token.type == "image":
            images.append(Image.from_url(str(token.attrs["src"]), line, text))
            token.attrs["src"] = images[-1].url
    return tokens, images


def iter_tokens(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    """Yield each of `tokens` and its inline children, with its line number."""
    for token in tokens:
        yield token, (line := get_line_number(token))
        for child in token.children or ():
            yield child, line
            line += (child.type in ("softbreak", "hardbreak")) + child.content.count("\n")


def render_html(tokens: list[Token]) -> str:
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))


def get_line_number(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _parse_inline_expression(state: StateInline, silent: bool) -> bool:
    """Parse an expression in braces at `state.pos`. This is a markdown-it inline rule."""
    if state.src[state.pos] != "{" or (end := state.src.find("}", state.pos, state.posMax)) < 0:
        return False
    if not silent:
        state.push("number", "output", 0).content = state.src[state.pos + 1 : end]
    state.pos = end + 1
    return True


def _render_placeholder(_renderer: Any, _tokens: Sequence[Token], *_: Any) -> str:
    return "<output></output>"


def _render_formula(_renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    return str(tokens[index].meta["html"])


# Raw HTML is disabled, so a lesson cannot inject a script.
_MARKDOWN = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(["table", "smartquotes"])
# Without `allow_space` and `allow_digits`, "$5 or $10" stays text.
_MARKDOWN.use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_MARKDOWN.inline.ruler.push("number", _parse_inline_expression)
_MARKDOWN.add_render_rule("number", _render_placeholder)
for _token_type in _MATH_TOKEN_TYPES:
    _MARKDOWN.add_render_rule(_token_type, _render_formula)
