"""From a model's name to a pydantic-ai model. pydantic-ai is imported only when a model is called."""

import os
import re
from typing import TYPE_CHECKING, TypeAlias, cast
from urllib.parse import urlsplit

from memtend.errors import InputError, ModelError
from memtend.records.model_names import FORMS, KEY_VARIABLE, Server, check_model_name, server_of

if TYPE_CHECKING:
    from pydantic_ai.models import Model
    from pydantic_ai.settings import ModelSettings

ModelChoice: TypeAlias = "str | Model"
TOO_LONG = "the prompt is longer than the model's context"
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|(?:prompt|input) is too long", re.I)
_HINTS = {
    401: "check the API key",
    403: "check the API key",
    404: "check the model's name and the server's address",
    429: "a rate limit or quota was reached",
}


def model_name(choice: ModelChoice) -> str:
    """Checks the choice, without importing a provider or reaching one."""
    if not isinstance(choice, str):
        if not (hasattr(choice, "request") and hasattr(choice, "model_name")):
            raise InputError(f"a model is a pydantic-ai Model or a name, {FORMS}; got {type(choice).__name__}")
        return f"{choice.system}:{choice.model_name}"
    return check_model_name(choice)


def load_model(choice: ModelChoice) -> "Model":
    try:
        import pydantic_ai

        pydantic_ai.BANNER_ENABLED = False  # its online version check starts only with the banner
        if server := server_of(choice):
            return _compatible(server)
        return pydantic_ai.models.infer_model(choice.strip() if isinstance(choice, str) else choice)
    except ImportError as error:
        raise ModelError(
            f"{model_name(choice)} needs a package that is missing. memtend's `openai` extra serves OpenAI and "
            f"compatible servers, and its `anthropic` extra serves Anthropic. ({error})"
        ) from error
    except Exception as error:  # each provider has its own errors for a missing key
        raise ModelError(f"{model_name(choice)} cannot be used: {error}") from error


def _compatible(server: Server) -> "Model":
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    provider = OpenAICompatibleProvider("local", base_url=server.url, api_key=os.environ.get(KEY_VARIABLE))
    # Ollama and other local servers read only `max_tokens`, which OpenAI's newer models refuse.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=_is_openai(server.url))
    return OpenAIChatModel(server.model, provider=provider, profile=profile)


def _is_openai(url: str | None) -> bool:
    return (urlsplit(url or "").hostname or "").endswith((".openai.com", ".azure.com"))


def not_stored(model: "Model") -> "ModelSettings":
    """OpenAI keeps a request unless told not to, out of erasure's reach. Other servers may refuse the field."""
    keeps = "openai" in model.system or _is_openai(model.base_url) or "Responses" in type(model).__name__
    return cast(
        "ModelSettings", {"openai_store": False} if keeps and "openai_store" not in (model.settings or {}) else {}
    )


def is_too_long(error: BaseException) -> bool:
    """The prompt does not fit the model. That says nothing of the next question."""
    from pydantic_ai.exceptions import ModelContextWindowExceededError

    status = getattr(error, "status_code", None)
    worded = status in (400, 422, 500) and _OVERFLOW.search(str(error))  # local servers have no common code for it
    return isinstance(error, ModelContextWindowExceededError) or status == 413 or bool(worded)


def describe_failure(error: BaseException) -> str:
    """Why a request failed. A server's message may echo the prompt, so it is left out."""
    from pydantic_ai.exceptions import ModelConnectionError, ModelRequestTimeout, ModelTimeoutError

    if is_too_long(error):
        return TOO_LONG
    if isinstance(error, TimeoutError | ModelRequestTimeout | ModelTimeoutError):
        return "the request timed out"
    if isinstance(error, ConnectionError | ModelConnectionError):
        return "the server could not be reached"
    if isinstance(status := getattr(error, "status_code", None), int):
        return f"the server answered HTTP {status} ({_HINTS.get(status, type(error).__name__)})"
    return f"the request failed ({type(error).__name__})"
