"""What stands for one item that failed in a batch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Refused:
    """Stands for a token that failed in a batch, or a request that got no certificate. It is false."""

    __module__ = "lattisign"

    reason: str
    is_expired: bool = False

    def __bool__(self) -> bool:
        return False
