"""The two ways in which a command ends badly. Each message names the cause and the fix."""


class AgentzoneError(Exception):
    """A check or an operation failed. The command line prints the message and exits 1."""


class InputError(AgentzoneError):
    """An argument or the state of the machine is wrong. The command line prints the message and exits 2."""
