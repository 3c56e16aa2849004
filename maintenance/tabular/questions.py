from collections.abc import Mapping
from typing import Any

from depots.errors import Refusal


class Question(Refusal):
    """The file can be read in more than one way, and the user must say which.

    `option` names the choice that settles it. `answers` describes its values, if they are few.
    """

    def __init__(self, message: str, option: str, answers: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.option, self.answers = option, dict(answers or {})
