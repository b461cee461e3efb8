import re

import pytest

from app.lessons.block import LessonError
from app.lessons.catalog import load_lesson
from app.lessons.lesson import parse_lesson


def create_lesson_text(body):
    return f"# Title\n\n## Step\n\nFirst line\n{body}\n"


def render_opening(body):
    return parse_lesson(create_lesson_text(body)).steps[0].opening


def test_inline_formula_becomes_mathml():
    assert "<mfrac><mrow><mi>σ</mi></mrow><mrow><mn>2</mn></mrow></mfrac>" in render_opening(
        r"$\frac{\sigma}{2}$"
    )


@pytest.mark.parametrize("body", ["$$x < 1$$", "\n$$\nx < 1\n$$"])
def test_double_dollars_give_block_formula(body):
    assert '<math display="block"><mrow><mi>x</mi><mo>&lt;</mo>' in render_opening(body)


def test_aligned_equations_become_table_rows():
    assert render_opening(r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$").count("<mtr>") == 2


def test_prices_stay_text():
    assert "$5 or $10, $x$" in render_opening(r"$5 or $10, \$x\$")


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<script>alert(1)</script>}",
        r"\text{&lt;img src=x&gt;}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{position:fixed}{x} \class{curtain}{y}",
        r'\color{red" onclick="alert(1)}{x}',
    ],
)
def test_formula_cannot_add_markup(latex):
    opening = render_opening(f"${latex}$")
    assert all(tag == "p" or tag.startswith("m") for tag in re.findall(r"<(\w+)", opening))
    assert set(re.findall(r'(\w+)="', opening)) <= {"display", "mathcolor"}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r"$\sigmaa$", r"\sigmaa is not a known command"),
        (r"$\frac{a}$", "a fraction needs two arguments"),
        ("$a & b$", "& belongs in an environment"),
        ("$x^$", "Cannot read the formula x^"),
        ("![a](https://example.org/a.png)", "lesson's directory or below"),
        ("![a](/a.png)", "lesson's directory or below"),
        ("![a](%2e%2e/a.png)", "lesson's directory or below"),
        ("![a](notes.pdf)", "must be one of .png"),
    ],
)
def test_invalid_formula_or_image_is_reported_with_its_line(body, cause):
    with pytest.raises(LessonError, match=f"line 6: .*{re.escape(cause)}"):
        render_opening(body)


def test_image_must_exist_within_lesson_directory(tmp_path):
    (directory := tmp_path / "lessons").mkdir()
    (file := directory / "a.md").write_text(create_lesson_text("![A wheel](<my wheel.PNG>)"))
    expected_error = "a.md, line 6: The lesson's directory has no image my wheel.PNG"
    assert load_lesson(file).error == expected_error
    (tmp_path / "private.png").touch()
    (image_file := directory / "my wheel.PNG").symlink_to(tmp_path / "private.png")
    assert load_lesson(file).error == expected_error
    image_file.unlink()
    image_file.touch()
    lesson = load_lesson(file).lesson
    assert f'<img src="{lesson.images[0].url}" alt="A wheel" />' in lesson.steps[0].opening
