"""The one call behind ``amlstats eval``. It asks the question that its options call for."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from amlstats.errors import InputError
from amlstats.options import EvalOptions, QuestionOptions, takes
from amlstats.questions.evaluation import grade
from amlstats.questions.leaderboard import rank
from amlstats.questions.steps.bands import read_bands
from amlstats.questions.steps.request import Request
from amlstats.results.evaluation import Evaluation

if TYPE_CHECKING:
    from amlstats.results.overlap import Overlap
    from amlstats.results.trend import Trend
    from amlstats.results.typologies import Typologies


@takes(EvalOptions, QuestionOptions)
def evaluate(
    source: Any = None, verdicts: Any = None, **options: Any
) -> "Evaluation | Trend | Overlap | Typologies":
    """What ``amlstats eval`` gives: `leaderboard` for several detectors, `binary_eval_with_ci` for one.

    With the option ``trend`` or ``overlap``, it gives what the function of that name does; with
    ``typology``, what `typologies` does.

    Returns
    -------
    Evaluation
        A `Leaderboard`, if there are several detectors; or the result of the question that was asked.

    Examples
    --------
    >>> aml.evaluate({"gold": [1, 1, 0, 0], "rules": [1, 1, 1, 0]}, label="gold", predicted="rules").fp
    1
    """
    asked = QuestionOptions.parse({name: options.pop(name, None) for name in QuestionOptions.model_fields})
    if sum(map(bool, (asked.trend, asked.overlap, asked.typology))) > 1 or (
        asked.trend and options.get("by")
    ):
        raise InputError(
            "trend, overlap, typology and by do not go together: ask for each in turn, or run the monitoring "
            "notebook, which has all but typology. For one segment's trend, set only, as in 'region=north'."
        )
    if asked.typology:
        from amlstats.questions.typologies import typologies

        return typologies(source, verdicts, typology=asked.typology, **options)
    if asked.trend:
        from amlstats.questions.trend import trend

        return trend(source, verdicts, **options | {"by": asked.trend})
    if asked.overlap:
        from amlstats.questions.overlap import overlap

        return overlap(source, verdicts, **options)
    request = Request.of(source, verdicts, options)
    result = rank(request) if len(request.cases.detectors) > 1 else grade(request)
    return replace(result, bands=read_bands(request))
