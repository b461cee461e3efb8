"""A lesson, read from Markdown: a title, a summary, and a step under each second-level heading."""

from dataclasses import dataclass
from itertools import pairwise

from markdown_it.token import Token

from app.core.problem import Json
from app.lessons.block import LessonError, SceneBlock
from app.lessons.expressions import Expression
from app.lessons.facts import Facts, build_scope
from app.lessons.images import Image
from app.lessons.markdown import get_line_number, iter_tokens, parse_markdown, render_html
from app.lessons.scene import Scene


@dataclass(frozen=True)
class Step:
    title: str
    opening: str  # HTML, shown before the scene plays.
    reveal: str  # HTML, with an empty <output> for each of `numbers`.
    scene: Scene
    numbers: list[Expression]
    claim: Expression | None

    @property
    def uses_picture(self) -> bool:
        """Whether the step needs the fact `picture`, which costs a frame."""
        return any(each.uses_picture for each in (*self.numbers, self.claim) if each)

    def compute_outcome(self, sources: list[Facts]) -> Json:
        """Return the values of `numbers` and of `claim`. `sources` has the facts of each run, or of the figure."""
        facts = build_scope(sources)
        holds = self.claim is None or bool(self.claim.evaluate(facts))
        return {"numbers": [number.evaluate(facts) for number in self.numbers], "holds": holds}


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str  # HTML.
    steps: list[Step]
    images: list[Image]


def parse_lesson(text: str) -> Lesson:
    tokens, images = parse_markdown(text)
    starts = [index for index, token in enumerate(tokens) if _is_heading(token, "h2")]
    if not tokens or not _is_heading(tokens[0], "h1"):
        raise LessonError(
            get_line_number(tokens[0]) if tokens else 1, "A lesson begins with its title: # Title"
        )
    if not starts:
        raise LessonError(
            get_line_number(tokens[0]), "A lesson needs a step, which begins with a heading: ## Title"
        )
    preface = tokens[3 : starts[0]]
    if misplaced_scene := next(filter(_is_scene, preface), None):
        raise LessonError(
            get_line_number(misplaced_scene), "A scene belongs to a step: put a ## heading above it"
        )
    steps = [_parse_step(tokens[start:stop]) for start, stop in pairwise([*starts, len(tokens)])]
    return Lesson(_to_plain_text(tokens[1]), _render_opening(preface), steps, images)


def _parse_step(tokens: list[Token]) -> Step:
    title, body = _to_plain_text(tokens[1]), tokens[3:]
    fences = [index for index, token in enumerate(body) if _is_scene(token)]
    if not fences:
        return Step(title, _render_opening(body), "", Scene(), [], None)
    if len(fences) > 1:
        raise LessonError(
            get_line_number(body[fences[1]]), "A step has one scene: put a ## heading above this one"
        )
    before, fence, after = body[: fences[0]], body[fences[0]], body[fences[0] + 1 :]
    if fence.level:
        raise LessonError(get_line_number(fence), "A scene cannot be inside a list or a quotation")
    block = SceneBlock(fence.content, get_line_number(fence))
    scene = block.scene

    def parse_expression(source: str, line: int) -> Expression:
        try:
            return Expression(source, len(scene.raw_configs), scene.figure is not None)
        except ValueError as error:
            raise LessonError(line, str(error)) from None

    numbers = [parse_expression(*number) for number in _find_expressions(after)]
    claim = parse_expression(scene.claim, block.get_field_line("claim")) if scene.claim else None
    return Step(title, _render_opening(before), render_html(after), scene, numbers, claim)


def _render_opening(tokens: list[Token]) -> str:
    for source, line in _find_expressions(tokens):
        raise LessonError(line, f"{{{source}}} is known only below a step's scene. A literal brace is \\{{")
    return render_html(tokens)


def _find_expressions(tokens: list[Token]) -> list[tuple[str, int]]:
    return [(token.content, line) for token, line in iter_tokens(tokens) if token.type == "number"]


def _to_plain_text(inline: Token) -> str:
    return "".join(f"{{{t.content}}}" if t.type == "number" else t.content for t in inline.children or ())


def _is_heading(token: Token, tag: str) -> bool:
    return token.type == "heading_open" and token.tag == tag and not token.level


def _is_scene(token: Token) -> bool:
    return token.type == "fence" and token.info.strip().lower() == "scene"
