"""The words that deny a verb, as a part of a pattern."""

# "Can't you be brief?" asks for it.
NOT = r"(?:not|never|cannot|(?!(?:ca|could|wo|would)n['’]t (?:you|it|we)\b)\w+n['’]t)"
