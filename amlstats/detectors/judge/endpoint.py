"""One model on one server, through the official client."""

import json
import os
import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from amlstats.detectors.judge.key import Key
from amlstats.detectors.judge.reply import FAILED, Answer, read_completion
from amlstats.errors import InputError, some
from amlstats.options import JudgeOptions

OPENAI_HOST = "api.openai.com"
CONNECT_SECONDS = 10.0
MAX_ERROR_CHARS = 400
_OWN_FIELDS = {"model", "messages", "stream", "n"}
_WRONG_SETUP = re.compile(
    r"(?i)model.{0,100}not (exist|found)|(invalid|unknown) model|not a valid model|api.key"
    r"|server is pinned to|unsupported (parameter|value)"
)
"""How servers word a wrong model, key or setting when they give it a plain status 400."""


def request_settings(options: JudgeOptions) -> dict[str, Any]:
    """The request fields, other than model and prompt, that can change a finished reply."""
    given = options.extra_body or {}
    try:
        fields = json.loads(given if isinstance(given, str) else json.dumps(given))
    except (ValueError, TypeError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError('extra_body must be a JSON object, such as {"enable_thinking": false}.')
    if taken := fields.keys() & _OWN_FIELDS:
        raise InputError(f"extra_body cannot set {some(sorted(taken))}.")
    return fields if options.temperature is None else {**fields, "temperature": options.temperature}


class Endpoint:
    """Asks the model. It can be shared between threads, and nothing that leaves it holds the key."""

    def __init__(self, options: JudgeOptions) -> None:
        try:
            import openai
        except ImportError:
            raise InputError(
                'The judge needs the openai package: pip install openai, or pip install ".[llm]" in a clone.'
            ) from None
        host = _host(options.base_url)
        self._options = options
        self._key = Key(options.api_key_env)
        self._has_replied = False
        self._fields = request_settings(options)
        if options.max_tokens:
            # OpenAI's reasoning models refuse the older name, which is the one that other servers know.
            self._fields["max_completion_tokens" if host == OPENAI_HOST else "max_tokens"] = (
                options.max_tokens
            )
        self._headers: dict[str, Any] = dict.fromkeys(
            [] if host == OPENAI_HOST else _ambient_headers(), openai.omit
        )
        self._headers["Authorization"] = f"Bearer {self._key.secret}" if self._key.secret else openai.omit
        self._client = openai.OpenAI(
            base_url=options.base_url,
            api_key="unused",
            max_retries=options.retries,
            timeout=openai.Timeout(options.timeout, connect=min(options.timeout, CONNECT_SECONDS)),
            # Cases go where the user pointed them: not after a redirect, nor to a proxy if that is here.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not re.fullmatch(r"localhost|127[.\d]+|::1", host)
            ),
        )
        self._completions = self._client.chat.completions.with_raw_response

    def close(self) -> None:
        self._client.close()

    def ask(self, message: str) -> Answer:
        """The model's answer, or a failed one. Raises `InputError` where no other case would fare better."""
        answer, advice = self._request(message)
        error = answer.error and self._key.hide_traces(answer.error)[:MAX_ERROR_CHARS]
        if advice:
            # Raised here, outside any handler, so that no exception with the key is chained to it.
            raise InputError(f"{advice} {error}")
        return replace(
            answer,
            reply=answer.reply and self._key.hide(answer.reply),
            reasoning=answer.reasoning and self._key.hide(answer.reasoning),
            served_model=answer.served_model and self._key.hide(answer.served_model),
            error=error,
        )

    def _request(self, message: str) -> tuple[Answer, str | None]:
        import openai

        try:
            response = self._completions.create(
                model=self._options.model,
                messages=[{"role": "user", "content": message}],
                extra_body=self._fields,
                extra_headers=self._headers,
            )
        except openai.APIStatusError as error:
            said = error.response.text
            failure = Answer(unanswered=FAILED, error=f"HTTP {error.status_code}: {said}")
            return failure, self._advice(error.status_code, said)
        except openai.APIConnectionError as error:
            absent = not self._has_replied and type(error.__cause__).__name__ in (
                "ConnectError",
                "ConnectTimeout",
            )
            failure = Answer(unanswered=FAILED, error=f"{error} {error.__cause__ or ''}")
            return failure, f"Cannot reach {self._options.base_url}." if absent else None
        self._has_replied = True
        return read_completion(response.text), None

    def _advice(self, status: int, said: str) -> str | None:
        """What to change, if the status says that the setup is wrong, not the case."""
        key = self._key.variable
        # Once the key has worked, a 403 is a gateway's filter objecting to one case.
        if status == 401 or (status == 403 and not self._has_replied):
            if self._key.secret:
                return f"The server refused the key in {key}."
            return f"The server wants a key. Set {key}, or name another variable with api_key_env."
        if status == 402 or (status == 429 and "insufficient_quota" in said):
            return "The account has run out of credit."
        if 300 <= status < 400:
            return "The server redirects, and cases go only to base_url. Give the final address."
        if status in (404, 405) or (status in (400, 422) and _WRONG_SETUP.search(said)):
            return (
                f"The server refused the request for the model {self._options.model!r}. "
                "Check the model, the settings and base_url, which usually ends in /v1."
            )
        return None


def _host(base_url: str) -> str:
    """The host of a usable address. An unusable one is not shown, as it may hold a key."""
    try:
        url = urlsplit(base_url)
        usable = url.scheme in ("http", "https") and url.port != 0 and not re.search(r"\s", base_url)
    except ValueError:
        usable = False
    if not usable or not url.hostname:
        raise InputError("base_url must be an http or https address, such as http://127.0.0.1:8000/v1.")
    if "@" in url.netloc or url.query or url.fragment:
        raise InputError("base_url cannot hold a password or a query. The key comes from the environment.")
    return url.hostname


def _ambient_headers() -> list[str]:
    """The headers that the client fills from the environment, which are meant for OpenAI alone."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    custom = [line.partition(":")[0].strip() for line in lines if ":" in line]
    return ["OpenAI-Organization", "OpenAI-Project", *custom]
