"""Problems that the user can mend. Each message is complete without a traceback."""


class LowluxError(Exception):
    """Base of every error that lowlux raises on purpose."""


class InputError(LowluxError):
    """A video, image or output file could not be used. Other files are unaffected."""


class ConfigError(LowluxError):
    """The configuration, an option or a label table is wrong."""


class ModelError(LowluxError):
    """A pose model is missing, damaged or cannot be fetched."""


class ModelUnavailableError(ModelError):
    """A model is not in the models folder, and its source cannot be reached."""
