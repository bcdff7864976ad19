"""kgen's exceptions. An argument of the wrong type or dtype raises TypeError."""


class Error(Exception):
    """The base of the others."""


class ArgumentError(Error, ValueError):
    """A wrong shape, view or value. No array has been changed."""


class ParameterError(Error, ValueError):
    """Parameters that break a rule of their family, or pass a limit of the device."""


class BuildError(Error):
    """The device's compiler refused a source. The message holds its log."""


class DeviceError(Error):
    """The device lacks a feature, or a call of its driver failed."""


class FileError(Error):
    """A tuning file cannot be read, understood or written."""
