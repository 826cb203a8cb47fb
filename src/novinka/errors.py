"""Every error that Novinka raises on purpose. A message names the thing, and the way out."""

from collections.abc import Iterable, Sequence


class NovinkaError(Exception):
    """The base of all our errors."""


class InputError(NovinkaError, ValueError):
    """A value, row or file that cannot be used."""


class FieldError(InputError):
    """One field of a row, or one argument of a call, is wrong."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field, self.cause = field, cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


class BadRowsError(InputError):
    """Some rows of a batch were refused. The others were stored."""

    def __init__(self, problems: Sequence[tuple[int, InputError]]) -> None:
        super().__init__(problems)
        self.problems = problems  # (row number, counted from 1; cause)

    def __str__(self) -> str:
        first = "; ".join(f"row {number}: {cause}" for number, cause in self.problems[:5])
        return f"{len(self.problems)} of the rows could not be used, and the others were stored ({first})"


class UnknownChoiceError(FieldError):
    def __init__(self, field: str, given: object, choices: Iterable[str]) -> None:
        super().__init__(field, f"{given!r:.60} is not one of {', '.join(choices)}")


class NotFoundError(NovinkaError, LookupError):
    """No such article or story, or none that may be shown."""


class StoreError(NovinkaError):
    """The database cannot be opened, read or written."""


class StoreTooNewError(StoreError):
    def __init__(self, found: str) -> None:
        super().__init__(f"this store was written by a newer Novinka ({found}); upgrade the package to open it")


class ClusterError(NovinkaError):
    """A Dask cluster cannot be reached, or cannot do the work."""


class SignInError(NovinkaError):
    """A wrong name, password or link."""


class ThrottledError(SignInError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"too many failed sign-ins; try again in {seconds} s")
        self.seconds = seconds
