"""Finds and loads lessons: the built-in course, then the lecturer's own. A modified file is parsed again."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from app.assets import TEMPLATE_DIRECTORY
from app.formats.text import FileParseError, decode_text
from app.lessons.block import LessonError
from app.lessons.lesson import Lesson, parse_lesson
from app.settings import Settings

COURSE_DIRECTORY = TEMPLATE_DIRECTORY / "lessons"

_MAX_LESSON_BYTES = 2**20


@dataclass(frozen=True)
class LessonEntry:
    """The result of loading one file: either `lesson` or `error`."""

    lesson: Lesson | None = None
    error: str | None = None


def get_lesson_directories(settings: Settings) -> list[Path]:
    return [COURSE_DIRECTORY, settings.data / "lessons", *([settings.lessons] if settings.lessons else [])]


def find_lessons(directories: list[Path]) -> dict[str, Path]:
    """Return the lesson files in `directories` by URL slug, in order. A later directory overrides a slug."""
    files_by_name: dict[str, Path] = {}
    for directory in directories:
        files = [file for file in directory.glob("[!.]*") if file.suffix.lower() in (".md", ".markdown")]
        for file in sorted(files, key=_get_natural_sort_key):
            name = _slugify_text(re.sub(r"^\d+[-_. ]+(?=.)", "", file.stem))
            # Files such as 1-intro.md and 2-intro.md have the same slug.
            while name in files_by_name and files_by_name[name].parent == directory:
                name += "-again"
            files_by_name[name] = file
    return files_by_name


def load_lesson(file: Path) -> LessonEntry:
    try:
        file_stat = file.stat()
        if file_stat.st_size > _MAX_LESSON_BYTES:
            limit = f"at most {_MAX_LESSON_BYTES:,} bytes, got {file_stat.st_size:,}"
            return LessonEntry(error=f"{file.name}: a lesson must have {limit}")
        entry = _parse_entry(file.name, file.read_bytes())
        for image in entry.lesson.images if entry.lesson else ():
            image.locate_file(file.parent)
        return entry
    except LessonError as error:
        return LessonEntry(error=f"{file.name}, {error}")
    except OSError as error:
        return LessonEntry(error=f"{file.name}: {error.strerror}")


def find_lesson(settings: Settings, name: str) -> Lesson | None:
    """Return the lesson with the slug `name`, or None if it is missing or invalid."""
    file = find_lessons(get_lesson_directories(settings)).get(name)
    return load_lesson(file).lesson if file else None


def find_image(settings: Settings, key: str) -> tuple[Path, str] | None:
    """Return the file and the media type of the image that a lesson shows under `key`, or None."""
    for file in find_lessons(get_lesson_directories(settings)).values():
        lesson = load_lesson(file).lesson
        for image in lesson.images if lesson else ():
            if image.key == key:
                return image.locate_file(file.parent), image.media_type
    return None


@lru_cache(maxsize=256)
def _parse_entry(name: str, content: bytes) -> LessonEntry:
    try:
        return LessonEntry(parse_lesson(decode_text(content)))
    except (LessonError, FileParseError) as error:
        return LessonEntry(error=f"{name}, {error}")


def _slugify_text(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower()).strip("-") or "lesson"


def _get_natural_sort_key(file: Path) -> str:
    """Return a sort key for `file` that compares numbers by value, so that 2 precedes 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), file.name.lower())
