"""The errors that users meet. Each carries the exit code of the command line."""


class RenderFarmError(Exception):
    """A check or a job failed."""

    exit_code = 1


class InputError(RenderFarmError):
    """The scene, a setting or a path is wrong. Trying again will not help."""

    exit_code = 2


class MachineError(RenderFarmError):
    """The machine failed us: no adapter, a lost device, a full disk."""

    exit_code = 3
