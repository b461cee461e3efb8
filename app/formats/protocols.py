"""Base classes for problems that import instances from files or export solutions to files."""

from abc import abstractmethod
from typing import Any, ClassVar

from app.core.arrays import Genes
from app.core.component import Component, ConfigModel
from app.formats.text import ImportResult


class FileImporter(Component):
    imports: ClassVar[str]  # The accepted file types, in words.
    import_options: ClassVar[tuple[str, ...]] = ()  # The names that `read_file` takes. `?` is any character.

    @classmethod
    @abstractmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        """Parse `data` into settings, or raise `FileParseError`. The web process calls this: no kernels."""


class FileExporter(ConfigModel):
    exports: ClassVar[dict[str, str]]  # The title of each format, by file extension.

    @abstractmethod
    def export_solution(self, format: str, genes: Genes, solution: dict[str, Any]) -> str:
        """Return `genes`, which decode to `solution`, as a file in `format`, a key of `exports`.

        The web process calls this, so it runs no kernel.
        """
