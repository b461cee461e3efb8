"""Parses the YAML of a `scene` block into a `Scene`, and keeps each field's line number for error messages."""

import yaml

from app.core.errors import FieldValidationError, prefix_field_path
from app.lessons.scene import Scene

_STRING_FIELDS = ("question", "options", "answer", "claim")


class LessonError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


class SceneBlock:
    def __init__(self, text: str, line: int) -> None:
        """Parse the YAML `text`. `line` is the line number of the opening fence."""
        self._line = line
        try:
            if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
                raise LessonError(
                    line, "YAML aliases are not supported. Put text that begins with * in quotes"
                )
            root = yaml.compose(text, yaml.SafeLoader)
            if not isinstance(root, yaml.MappingNode):
                raise LessonError(
                    line, "A scene must be a YAML mapping, with lines like “run: …” and “question: …”"
                )
            self._root = root
            self._tag_string_fields()
            fields = yaml.SafeLoader("").construct_document(self._root)
        except yaml.MarkedYAMLError as error:
            error_mark = error.context_mark if "flow" in (error.context or "") else error.problem_mark
            cause = f"This is not YAML: {error.problem}. Text with a colon or comma may need quotes"
            raise LessonError(line + 1 + (error_mark.line if error_mark else 0), cause) from None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise LessonError(line, f"This is not YAML: {error}") from None
        try:
            with prefix_field_path(""):
                self.scene = Scene.model_validate(fields)
        except FieldValidationError as error:
            raise LessonError(self.get_field_line(error.field), f"{error.field}: {error.message}") from None

    def get_field_line(self, field: str) -> int:
        """Return the line number of the dotted path `field`. A `compare` field may be inherited from `run`."""
        lines_by_path = dict(_list_path_lines(self._root, ""))
        field_paths = [field]
        for label in (path for path in lines_by_path if path.startswith("compare.")):
            if field.startswith(f"{label}."):
                field_paths.append(f"run{field.removeprefix(label)}")
        matches = [
            (len(field_path) - len(path), line)
            for field_path in field_paths[:2]
            for path, line in lines_by_path.items()
            if f"{field_path}.".startswith(f"{path}.")
        ]
        return self._line + (1 + min(matches)[1] if matches else 0)

    def _tag_string_fields(self) -> None:
        """Tag text fields as strings. YAML would otherwise parse No as false, 0011 as 9 and a label 2 as an int."""
        for key, value in self._root.value:
            nodes = [key]
            if key.value in _STRING_FIELDS:
                nodes += value.value if isinstance(value, yaml.SequenceNode) else [value]
            elif key.value == "compare" and isinstance(value, yaml.MappingNode):
                nodes += [label for label, _ in value.value]
            for node in nodes:
                if isinstance(node, yaml.ScalarNode):
                    node.tag = "tag:yaml.org,2002:str"


def _list_path_lines(node: yaml.Node, prefix: str) -> list[tuple[str, int]]:
    """Return every dotted path under `node`, preceded by `prefix`, with its zero-based line number."""
    children = []
    if isinstance(node, yaml.MappingNode):
        children = [(key.value, key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        children = [(index, item, item) for index, item in enumerate(node.value)]
    return [
        entry
        for name, start, child in children
        for entry in (
            (f"{prefix}{name}", start.start_mark.line),
            *_list_path_lines(child, f"{prefix}{name}."),
        )
    ]
