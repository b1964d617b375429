"""A run of the judge: ask for the verdicts that the file lacks, and sum up."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from amlstats.detectors.judge.cases import read_cases
from amlstats.detectors.judge.endpoint import Endpoint, request_settings
from amlstats.detectors.judge.prompt import load_template, render, with_requests
from amlstats.detectors.judge.reply import FAILED, Answer
from amlstats.detectors.judge.verdict_file import Call, Line, VerdictFile, digest, open_verdicts, stamps
from amlstats.errors import InputError, plural
from amlstats.io.pool import side_by_side
from amlstats.options import JudgeOptions, takes
from amlstats.stats.progress import progress

MAX_CALLS = 1_000_000
FAILURES_IN_A_ROW = 10
"""After this many failed requests with no reply between them, no more are sent."""


@dataclass(frozen=True, repr=False)
class JudgeRun:
    """What a run did. It can stand for its verdict file wherever a path is taken.

    There are ``repeats`` calls for each of the ``cases``. Each call was ``judged`` (the model replied in this
    run), ``reused`` (its reply was on file) or ``failed`` (no reply yet). ``reasons`` counts why calls are
    left without a verdict, and ``unscored`` the verdicts that lack the confidence that was asked for.
    The token counts are this run's, and ``error`` is its last failure.
    """

    path: Path
    model: str
    cases: int
    repeats: int
    judged: int
    reused: int
    reasons: Mapping[str, int]
    unscored: int
    prompt_tokens: int
    completion_tokens: int
    error: str | None

    @property
    def failed(self) -> int:
        return self.cases * self.repeats - self.judged - self.reused

    @property
    def unanswered(self) -> int:
        """The calls without a verdict, the failed ones included."""
        return sum(self.reasons.values())

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.reasons.items()))
        runs = f", {self.repeats} times each," if self.repeats > 1 else ""
        lines = [
            f"{self.path.name}: {plural(self.cases, 'case')}{runs} for {self.model}",
            f"judged {self.judged:,}, reused {self.reused:,}, failed {self.failed:,}",
            f"unanswered {self.unanswered:,}" + (f" ({reasons})" if reasons else ""),
            f"tokens {self.prompt_tokens:,} in, {self.completion_tokens:,} out",
        ]
        if "cut off" in self.reasons:
            lines.append("For the replies that were cut off, raise max_tokens and set retry_unanswered.")
        if self.unscored:
            lines.append(f"{plural(self.unscored, 'verdict')} came with no confidence: set retry_unanswered.")
        if self.failed:
            lines.append(f"Run it again to ask for the failed cases only. The last error: {self.error}")
        return "\n".join(lines)


@takes(JudgeOptions)
def judge(source: Any, *, out: str | PathLike[str], **options: Any) -> JudgeRun:
    """Ask a model whether each case is suspicious, and write its verdicts to a file.

    Replies that are already in the file are kept, so a second call pays only for what is missing.

    Parameters
    ----------
    source
        The cases: a path, a data frame or a drawn sample.
    out
        The verdict file, which ends in ``.jsonl``. Its stem names the detector.

    Returns
    -------
    JudgeRun
        What the run did. It stands for the verdict file wherever a path is taken.

    Examples
    --------
    >>> cases = {"id": [1, 2], "case_text": ["Nine cash deposits of $9,900.", "A monthly salary."]}
    >>> aml.judge(cases, out="qwen.jsonl", base_url=address, model="qwen3", columns="case_text").judged
    2
    """
    given = JudgeOptions.parse(options)
    typologies = [name.strip() for names in given.typologies for name in names.split(",") if name.strip()]
    template = with_requests(load_template(given.prompt), typologies, given.ask_confidence)
    texts, sample_id = read_cases(source, given)
    if len(texts) * given.repeats > MAX_CALLS:
        raise InputError(
            f"The cases times the repeats make more than {MAX_CALLS:,} calls. Use fewer of either."
        )
    expected = stamps(texts, sample_id, given.repeats, given.model, template, request_settings(given))
    path = Path(out).expanduser().absolute()

    def is_whole(line: Line) -> bool:
        return bool(line["predicted"]) and not (given.ask_confidence and line["score"] is None)

    with closing(Endpoint(given, typologies)) as endpoint, open_verdicts(path, expected) as file:
        kept = {call for call, line in file.lines.items() if is_whole(line) or not given.retry_unanswered}
        # The order of hashes tells nothing. Calls that failed before come last, lest they block the rest.
        missing = sorted(
            expected.keys() - kept, key=lambda call: (call in file.failed_before, call[1], digest(call[0]))
        )
        answers = _ask_all(
            lambda case: endpoint.ask(render(template, texts[case])), missing, file, given.concurrency
        )
    lines = file.lines.values()
    reasons = Counter(line["unanswered"] for line in lines if not line["predicted"])
    errors = [answer.error for answer in answers if answer.unanswered == FAILED]
    if not kept and all(answer.rejected for answer in answers):
        raise InputError(f"The server refused every request. Check the model and the settings. {errors[-1]}")
    return JudgeRun(
        path,
        given.model,
        len(texts),
        given.repeats,
        judged=len(answers) - len(errors),
        reused=len(kept),
        reasons=dict(reasons + Counter({"not asked": len(expected) - len(lines)})),
        unscored=sum(bool(line["predicted"]) and not is_whole(line) for line in lines),
        prompt_tokens=sum(answer.prompt_tokens or 0 for answer in answers),
        completion_tokens=sum(answer.completion_tokens or 0 for answer in answers),
        error=errors[-1] if errors else None,
    )


def _ask_all(
    ask: Callable[[str], Answer], calls: list[Call], file: VerdictFile, concurrency: int
) -> list[Answer]:
    """Make the calls, until the setup proves wrong or the server is down. Replies under way are kept."""
    answers: list[Answer] = []
    stops: list[InputError] = []

    def settle(call: Call) -> None:
        failures = sum(answer.unanswered == FAILED for answer in answers[-FAILURES_IN_A_ROW:])
        if stops or failures == FAILURES_IN_A_ROW:
            return
        try:
            answer = ask(call[0])
        except InputError as error:
            stops.append(error)
        else:
            file.add(call, answer)
            answers.append(answer)

    with closing(side_by_side(settle, calls, concurrency)) as settled:
        for _ in progress(calls, "Judging"):
            next(settled)
    if stops:
        raise stops[0]
    return answers
