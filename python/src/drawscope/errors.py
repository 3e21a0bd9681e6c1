"""What the client raises."""


class SdpError(Exception):
    """The base of the rest. `status` is the HTTP status, if the server refused a request."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class SdpValidationError(SdpError):
    """An argument is missing or wrong."""


class SdpStateError(SdpError):
    """The request does not fit the present state, such as a capture before a launch."""


class SdpJobError(SdpError):
    """A job failed or was cancelled. `error` is the server's reason."""

    def __init__(self, message: str, error: str | None = None) -> None:
        super().__init__(message)
        self.error = error


class SdpTimeoutError(SdpError):
    """A job did not end in time. It has not been cancelled."""


class SdpConnectionError(SdpError):
    """The server could not be reached, or did not answer."""
