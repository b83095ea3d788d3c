"""One request to Anthropic or OpenAI, through their SDKs. Retrying is dreaming's job, so they do none."""

from __future__ import annotations

from lstack.core.errors import LstackError


class RefusedError(LstackError):
    """The service answered with an error status, so nothing was billed."""


def ask_anthropic(model: str, system: str, message: str, max_tokens: int, timeout: int) -> tuple[str, int]:
    """The reply, and the tokens that it cost."""
    import anthropic

    try:
        with anthropic.Anthropic(max_retries=0, timeout=timeout) as client:
            reply = client.messages.create(
                model=model, system=system, max_tokens=max_tokens, messages=[{"role": "user", "content": message}]
            )
    except anthropic.APIStatusError as error:
        raise RefusedError(f"Anthropic answered {error.status_code}") from error
    return "".join(
        block.text for block in reply.content if block.type == "text"
    ), reply.usage.input_tokens + reply.usage.output_tokens


def ask_openai(model: str, system: str, message: str, max_tokens: int, timeout: int) -> tuple[str, int]:
    import openai

    messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
    try:
        with openai.OpenAI(max_retries=0, timeout=timeout) as client:
            reply = client.chat.completions.create(model=model, messages=messages, max_completion_tokens=max_tokens)
    except openai.APIStatusError as error:
        raise RefusedError(f"OpenAI answered {error.status_code}") from error
    return reply.choices[0].message.content or "", reply.usage.total_tokens if reply.usage else 0
