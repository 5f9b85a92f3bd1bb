"""What the estimators raise and warn."""


class InvalidCustomer(ValueError):
    """A row that no real customer could have. The message names the customer."""


class NotEnoughData(ValueError):
    """The table is valid but cannot support a fit. The message says what is needed."""


class ModelWarning(UserWarning):
    """The fit went through, with a reservation. The same text is kept in the model's `notes_`."""


class ShortHistoryWarning(ModelWarning):
    """The history is too short to tell a pause from a customer who has left."""
