"""The exceptions for a request that is not made or that fails."""


class Refused(Exception):
    """One URL may not be asked for."""


class Failed(Exception):
    """One URL gave nothing of use."""


class Unanswered(Failed):
    """The URL gave no answer this time, so a later try may succeed."""


class Throttled(Unanswered):
    """The host wants fewer requests."""


class Unreachable(Unanswered):
    """No connection was made."""


class Stopped(Exception):
    """Nothing more is to be asked of this host now."""


class BudgetSpent(Stopped):
    """The user's own limit is reached."""
