"""The one exception that the commands show without a traceback."""


class UserError(ValueError):
    """Something that the user can put right. The message names the cause and the cure."""
