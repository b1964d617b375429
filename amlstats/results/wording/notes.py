"""The sentence for each kind of `Note` on an estimate."""

from amlstats.errors import plural
from amlstats.results.wording.metrics import WORDS

NOTES = {
    "undefined": "undefined: {undefined}",
    "empty stratum": "undefined: one group of the cases, such as the non-alerts, has none that was graded",
    "one class": "undefined: a prevalence needs both suspicious and normal cases",
    "unknown alerts": "undefined: the true alerts are not all known",
    "too wide": "too few cases for this metric",
    "collapsed": "the interval of {title} has collapsed to a point, and is not to be trusted",
    "inverted": "{title} is below 0.5, so the scores may be inverted: higher must mean more suspicious",
    "weights alone": (
        "the cases have weights, but nothing says how they were sampled, so the intervals are cautious. "
        "If they were sampled by label, say so in strata (give it the label's column) to narrow them"
    ),
}


def note_text(metric: str, kind: str, counts: tuple[int, ...] = ()) -> str:
    match kind, counts:
        case "thin group", (cases,):
            return f"thin group: {plural(cases, 'case')}"
        case "undefined resamples", (resamples,):
            return f"undefined in {plural(resamples, 'resample')}"
        case "unseen false alerts", (false_alerts, normal_cases, needed):
            return (
                f"this sample cannot estimate {WORDS[metric].title} closely: it has "
                f"{plural(false_alerts, 'false alert')} among {plural(normal_cases, 'normal case')}. "
                f"A close estimate needs about {needed:,} normal cases"
            )
    return NOTES[kind].format(**WORDS[metric]._asdict())
