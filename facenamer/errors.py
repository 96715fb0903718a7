"""The one error that users are meant to see."""


class InputError(Exception):
    """Something the user can mend. Its message is one line that names the file or key and the cause."""
