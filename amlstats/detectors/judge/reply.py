"""Reading a verdict out of a chat completion. What is in doubt is left unanswered."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

FAILED = "failed"
MAX_ANSWER_CHARS = 100_000
"""The longest answer, after its thinking, that is searched for a verdict."""

_WORDS = {
    **dict.fromkeys(["suspicious", "可疑"], "suspicious"),
    **dict.fromkeys(["normal", "not suspicious", "non suspicious", "正常", "不可疑"], "normal"),
}
_KEYS = ("verdict", "predicted", "prediction", "label", "classification", "answer")
_HEADED = re.compile(rf"(?:final )?(?:{'|'.join(_KEYS)})(?: is:?| ?[:：])(.*)")
_SUBJECT = re.compile(r"^(?:it|this|(?:the|this) (?:case|transaction)) (?:is|looks|appears) ")
_THINKING_ENDS = re.compile(r"(?i)</think(?:ing)?>|\[/think\]")
_THINKING_STARTS = re.compile(r"(?i)<think(?:ing)?>|\[think\]")
_UNFINISHED = {"length": "cut off", "content_filter": "refused"}
_SERVER_FAULTS = ("error", "abort", "insufficient_system_resource")


@dataclass(frozen=True)
class Answer:
    """What came of one request: ``predicted``, or else the reason why it is ``unanswered``."""

    predicted: str | None = None
    unanswered: str | None = None
    reply: str | None = None
    reasoning: str | None = None
    error: str | None = None
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None

    @property
    def rejected(self) -> bool:
        """Whether the server found fault with the request itself."""
        return (self.error or "").startswith(("HTTP 400", "HTTP 422"))


def read_completion(body: str) -> Answer:
    """The answer in a response body, which may be anything."""
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        message, finish = choice["message"], str(choice.get("finish_reason"))
        reply, refusal = _text(message.get("content")), _text(message.get("refusal"))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Answer(unanswered=FAILED, error=f"The response is not a chat completion: {body}")
    if finish in _SERVER_FAULTS:
        return Answer(unanswered=FAILED, reply=reply, error=f"The server broke off its reply: {finish}")
    unfinished = "refused" if refusal else _UNFINISHED.get(finish)
    predicted, unanswered = (None, unfinished) if unfinished else read_verdict(reply or "")
    return Answer(
        predicted,
        unanswered,
        reply=refusal or reply,
        reasoning=_text(message.get("reasoning_content") or message.get("reasoning")),
        served_model=_text(completion.get("model")),
        prompt_tokens=_tokens(completion.get("usage"), "prompt_tokens"),
        completion_tokens=_tokens(completion.get("usage"), "completion_tokens"),
    )


def read_verdict(reply: str) -> tuple[str | None, str | None]:
    """The verdict in a reply's text and None, or None and the reason why there is none."""
    # Some chat templates open the thinking themselves, so that only its end is in the reply.
    answer = _THINKING_ENDS.split(reply)[-1].strip()
    if _THINKING_STARTS.search(answer):
        return None, "cut off"
    if not answer:
        return None, "empty"
    if len(answer) > MAX_ANSWER_CHARS:
        return None, "unreadable"
    stated = {*_json_verdicts(answer), *_prose_verdicts(answer)}
    return (stated.pop(), None) if len(stated) == 1 and None not in stated else (None, "unreadable")


def _json_verdicts(answer: str) -> Iterator[str | None]:
    """The verdict of each outermost JSON object; None for one that is neither of the two."""
    decoder = json.JSONDecoder(object_pairs_hook=list, strict=False)
    end = 0
    for opening in re.finditer(r'\{\s*"', answer):
        if opening.start() < end:
            continue
        try:
            pairs, end = decoder.raw_decode(answer, opening.start())
        except (ValueError, RecursionError):
            yield None
            return
        for key, value in pairs:
            if key.casefold() == "verdict" or (key.casefold() in _KEYS and _word(str(value))):
                yield _word(str(value))
            elif key.casefold() in ("suspicious", "is_suspicious") and isinstance(value, bool):
                yield "suspicious" if value else "normal"


def _prose_verdicts(answer: str) -> Iterator[str | None]:
    """Each ``Verdict: ...`` sentence, and a first or last sentence that is nothing but a verdict."""
    plain = re.sub(r"```\w*\n|[*`]", "", answer).casefold()
    sentences = [part.strip() for part in re.split(r"[.!。](?=\s|$)|[。\n]", plain) if part.strip()]
    for position, sentence in enumerate(sentences):
        if (headed := _HEADED.fullmatch(sentence.lstrip("#- "))) and headed[1]:
            yield _word(headed[1])
        elif position in (0, len(sentences) - 1) and (word := _word(_SUBJECT.sub("", sentence))):
            yield word


def _word(text: str) -> str | None:
    return _WORDS.get(re.sub(r"[_-]", " ", text.strip(" \t\"'.").casefold()))


def _text(content: Any) -> str | None:
    """A message's text, which some servers send as a list of typed parts."""
    if isinstance(content, list):
        parts = [
            part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text"
        ]
        return "".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else None


def _tokens(usage: Any, name: str) -> int | None:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) else None
