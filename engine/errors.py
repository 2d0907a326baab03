"""The two ways a job ends early that are not faults of ours."""


class UserError(Exception):
    """The input or the request cannot be used. The message names the cause and the remedy."""


class NeedsImportOptions(UserError):
    """The file may well open with a sheet, separator or encoding that the user chooses."""


class MeasurementAsTarget(UserError):
    """The chosen target holds measurements. A step can make classes from it."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column


class Cancelled(BaseException):
    """The user stopped the job. Not an Exception, so that no handler of failures swallows it."""


OUT_OF_MEMORY = "The computer ran out of memory. Close other programs, or use fewer rows or a smaller ratio."
