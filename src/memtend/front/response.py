"""What `run` returns."""

from typing import Self


class Response(str):
    """The model's answer."""

    conversation_id: str
    tokens: int

    @classmethod
    def of(cls, text: str, conversation_id: str, tokens: int) -> Self:
        response = cls(text)
        response.conversation_id, response.tokens = conversation_id, tokens
        return response
