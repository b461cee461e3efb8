"""The errors of the Python API."""


class ConfigError(ValueError):
    """An invalid setting. `field` is its dotted path, such as `algorithm.population`."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field, self.message = field, message

    def __str__(self) -> str:
        return f"{self.field}: {self.message}" if self.field else self.message


class ServerError(Exception):
    """A request or a job failed on the server. `status_code` is the HTTP status, if there was an error response."""

    def __init__(self, message: str, status_code: int | None = None) -> None:
        super().__init__(message)
        self.status_code = status_code
