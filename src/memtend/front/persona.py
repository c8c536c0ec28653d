"""The persona, the prompt prefix and a turn."""

from memtend.front.conversations import ConversationMethods


class PersonaMethods(ConversationMethods):
    pass
