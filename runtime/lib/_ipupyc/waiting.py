"""What a tile of a live array gets in place of a message that will never come."""


class Abandoned(BaseException):
    """Like KeyboardInterrupt, it passes through `except Exception`."""

    def __str__(self) -> str:
        return "another tile has failed, or the tiles are deadlocked"
