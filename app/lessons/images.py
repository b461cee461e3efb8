"""The image files that a lesson shows. Only these are served, each under a key that cannot be guessed."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from app.lessons.block import LessonError

MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}


@dataclass(frozen=True)
class Image:
    key: str
    path: PurePosixPath  # Relative to the lesson file's directory.
    line: int

    @classmethod
    def from_url(cls, url: str, line: int, lesson_text: str) -> Image:
        """Return the image that `lesson_text` names as `url` on `line`. Raise `LessonError` for an unsupported one."""
        path = PurePosixPath(unquote(url).replace("\\", "/"))
        if url.startswith("/") or urlsplit(url).scheme or path.is_absolute() or ".." in path.parts:
            raise LessonError(
                line,
                f"An image must be a file in the lesson's directory or below it, got {unquote(url)[:100]}",
            )
        if path.suffix.lower() not in MEDIA_TYPES:
            raise LessonError(
                line, f"An image must be one of {', '.join(MEDIA_TYPES)}, got {path.name[:100]}"
            )
        return cls(hashlib.sha256(f"{path}\n{lesson_text}".encode()).hexdigest()[:32], path, line)

    @property
    def url(self) -> str:
        """Relative to a page's base URL."""
        return f"lesson-images/{self.key}"

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.path.suffix.lower()]

    def locate_file(self, directory: Path) -> Path:
        """Return the file under `directory`. Raise `LessonError` if it is missing, or a symlink leads elsewhere."""
        file = (directory / self.path).resolve()
        if not (file.is_file() and file.is_relative_to(directory.resolve())):
            raise LessonError(self.line, f"The lesson's directory has no image {self.path}")
        return file
