"""A client for `drawscope serve`, with the methods and exceptions of pysdp's."""

from .client import SdpClient
from .errors import (
    SdpConnectionError,
    SdpError,
    SdpJobError,
    SdpStateError,
    SdpTimeoutError,
    SdpValidationError,
)
from .transport import Row

__all__ = [
    "Row",
    "SdpClient",
    "SdpConnectionError",
    "SdpError",
    "SdpJobError",
    "SdpStateError",
    "SdpTimeoutError",
    "SdpValidationError",
]
