import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.lessons.catalog import find_lessons, load_lesson
from app.lessons.expressions import Expression
from app.lessons.verification import evaluate_step

LESSON = """\
# Counting ones

A short one.

## Élites

Keep the **best**.

```scene
run:
  problem: {kind: onemax, length: 8}
  stop: {generations: 3}
controls: [algorithm.elites]
question: Does it fall?
options: [Yes, No, 0011]
answer: B
claim: drops == 0
```

It bred {generations} generations,
or {2 * generations} halves.
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "mine.md").write_bytes(text.encode(encoding))
        return load_lesson(tmp_path / "mine.md")

    return read


def test_step_has_text_before_and_after_scene(read):
    lesson = read(LESSON).lesson
    (step,) = lesson.steps
    assert (lesson.title, lesson.summary, step.title) == ("Counting ones", "<p>A short one.</p>\n", "Élites")
    assert step.opening == "<p>Keep the <strong>best</strong>.</p>\n"
    assert step.reveal.count("<output></output>") == 2
    assert (step.scene.options, step.scene.to_json()["answer"]) == (["Yes", "No", "0011"], 1)
    assert evaluate_step(step) == {"numbers": [3, 6], "holds": True}


def test_false_claim_does_not_hold(read):
    assert not evaluate_step(read(LESSON.replace("drops == 0", "best > 8")).lesson.steps[0])["holds"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_parse_identically(read, encoding):
    step = read("\r\n" + LESSON.replace("\n", "\r\n"), encoding).lesson.steps[0]
    assert (step.title, step.scene.options) == ("Élites", ["Yes", "No", "0011"])


def test_lesson_markup_is_escaped(read):
    markup = r"<img src=x onerror=alert(1)> [a](javascript:alert(1)) `{code}` \{brace}"
    opening = read(LESSON.replace("Keep the **best**.", markup)).lesson.steps[0].opening
    assert "<img" not in opening
    assert 'href="javascript' not in opening
    assert "<code>{code}</code> {brace}" in opening


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("# Counting ones", "Counting ones", 1, "begins with its title"),
        ("## Élites", "Élites", 1, "needs a step"),
        ("**best**", "{best}", 7, "only below a step's scene"),
        ("length: 8", "length: -8", 11, "run.problem.length"),
        ("length: 8}", "length: 8", 11, "not YAML"),
        ("kind: onemax", "kind: twomax", 11, "Unknown kind"),
        ("  stop:", "\tstop:", 12, "not YAML"),
        ("controls:", "control:", 13, "Unknown field"),
        ("algorithm.elites", "algorithm.elite", 13, "no setting"),
        ("controls: [algorithm.elites]", "figure: {kind: pie}", 13, "'shares'"),
        ("controls: [algorithm.elites]", "figure: {kind: shares, values: []}", 13, "figure.values"),
        ("controls: [algorithm.elites]", "compare:\n  A: {}\n  B: {seed: -1}", 15, "compare.B.seed"),
        ("3}\ncontrols: [algorithm.elites]", "-3}\ncompare: {A: {}, B: {}}", 12, "stop.generations"),
        ("it fall?", "it: fall?", 14, "may need quotes"),
        ("[Yes, No, 0011]", "[Yes]", 15, "at least two options"),
        ("answer: B", "answer: 4", 16, "1, 2, 3"),
        ("drops == 0", "falls == 0", 17, "not a fact"),
        ("drops == 0", "print(1)", 17, "only facts"),
        ("drops == 0", "best.__class__", 17, "not a fact"),
        ("{2 * generations}", "{2 generations}", 21, "not an expression"),
        ("or {2", "\n```scene\nquestion: x\n```\n{2", 22, "one scene"),
    ],
)
def test_error_names_file_line_and_cause(read, old, new, line, cause):
    error = read(LESSON.replace(old, new)).error
    assert error.startswith(f"mine.md, line {line}: ")
    assert cause in error


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("a.best - b.best / 2", 4),
        ("1 < b.best < a.best and not a.best == 5", True),
        ("a.best < 0 or -b.best > 0", False),
        ("a.best / (b.best - 4)", None),
        ("a.solution.missing", None),
        ("b.picture.hall.grid[-1][0]", 3),
    ],
)
def test_expressions_evaluate(source, value):
    facts = {"a": {"best": 6, "solution": {}}, "b": {"best": 4, "picture": {"hall": {"grid": [[1], [3]]}}}}
    assert Expression(source, 2).evaluate(facts) == value


def test_lessons_sort_numerically_and_later_directory_overrides(tmp_path):
    for name in ("a/10 Last One.md", "a/2-intro.md", "a/3-intro.MD", "a/.hidden.md", "a/x.txt", "b/intro.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    lesson_files = find_lessons([tmp_path / "a", tmp_path / "absent", tmp_path / "b"])
    assert list(lesson_files) == ["intro", "intro-again", "last-one"]
    assert lesson_files["intro"].parent.name == "b"


@pytest.mark.parametrize(
    ("claim", "exit_code", "expected_text"), [("drops == 0", 0, "3 of 3"), ("best > 8", 1, "FAILS")]
)
def test_rehearse_command_reports_claims(tmp_path, claim, exit_code, expected_text):
    (tmp_path / "mine.md").write_text(LESSON.replace("drops == 0", claim), "utf-8")
    result = CliRunner().invoke(cli, ["rehearse", str(tmp_path / "mine.md"), "--seeds", "3"])
    assert (result.exit_code, expected_text in result.output) == (exit_code, True)
