"""The one error that the command line reports without a stack trace."""


class InputError(Exception):
    """A recipe, data row or checkpoint cannot be used. The exit status is 2."""
