"""The ways in which a request comes to nothing."""


class Refused(Exception):
    """One URL may not be asked for."""


class Failed(Exception):
    """One URL gave nothing of use."""


class Unanswered(Failed):
    """It may do better later."""


class Throttled(Unanswered):
    """The host wants fewer requests."""


class Unreachable(Unanswered):
    """No connection was made."""


class Stopped(Exception):
    """Nothing more is to be asked of this host now."""


class BudgetSpent(Stopped):
    """The user's own limit is reached."""
