"""Print the study as Markdown, and exit with 1 if a figure misses its contract."""

import argparse
import math
import os
import sys

from benchmarks.coverage import decisions, intervals, widths

COVERAGE, FALSE_WINNERS, POWER, OF_WILSON, OF_PERCENTILE = 0.925, 0.05, 0.78, 1.1, 0.05


class Report:
    def __init__(self, runs):
        self.runs, self.missed = runs, 0

    def runs_of(self, design):
        return max(decisions.PILOTS, round(self.runs * design.effort))

    def table(self, title, *header):
        print(f"\n### {title}\n")
        self.row(*header)
        print("|---" * len(header) + "|")

    def row(self, *cells):
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def judged(self, text, met):
        self.missed += not met
        return text if met else f"**{text} MISSED**"

    def coverage(self, title, designs, *, contract=True):
        self.table(title, "design", "runs", "metric", "default", "percentile", "width", "percentile width")
        for design in designs:
            for at, found in enumerate(intervals.cover(design, self.runs_of(design))):
                default, percentile = found.coverage.values()
                self.row(
                    "" if at else design.name,
                    f"{found.runs:,}",
                    found.metric,
                    self.judged(f"{default:.1%}", default >= COVERAGE or not contract),
                    f"{percentile:.1%}",
                    *(f"{width:.3f}" for width in found.width.values()),
                )

    def false_winners(self):
        self.table("Winners among equals", "design", "runs", "runs with any winner")
        for contest in decisions.EQUALS:
            runs = self.runs_of(contest)
            most = FALSE_WINNERS + 2 * math.sqrt(FALSE_WINNERS * (1 - FALSE_WINNERS) / runs)
            shares = decisions.false_winners(contest, runs).items()
            cells = [self.judged(f"{metric} {share:.1%}", share <= most) for metric, share in shares]
            self.row(contest.name, f"{runs:,}", ", ".join(cells))

    def plans(self):
        self.table("Studies of the planned size", "design", "test", "runs", "difference found")
        for contest in decisions.PLANS:
            runs = self.runs_of(contest)
            test, power = decisions.planned_power(contest, runs)
            self.row(contest.name, test, f"{runs:,}", self.judged(f"{power:.1%}", power >= POWER))

    def widths(self):
        self.table("Width on plain cases", "cases", "compared with", "ratio of widths")
        for cases in widths.SIZES:
            ratio = widths.against_wilson(cases)
            self.row(cases, "Wilson, mean over rates", self.judged(f"{ratio:.3f}", ratio <= OF_WILSON))
        for table in widths.TABLES:
            ratios = widths.against_percentile(*table).values()
            met = all(abs(ratio - 1) <= OF_PERCENTILE for ratio in ratios)
            self.row(
                "tp {:,}, fp {:,}, tn {:,}, fn {:,}".format(*table),
                "percentile, 8 metrics",
                self.judged(f"{min(ratios):.3f} to {max(ratios):.3f}", met),
            )


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("--runs", type=int, default=1000, help="runs of a design; slow ones get a share")
    report = Report(parser.parse_args().runs)
    os.environ["TQDM_DISABLE"] = "1"
    report.widths()
    report.false_winners()
    report.plans()
    for title, designs in intervals.FAMILIES.items():
        report.coverage(title, designs)
    report.coverage("Outside the contract", intervals.LIMITS, contract=False)
    print(f"\nFigures that miss their contract: {report.missed}.")
    return bool(report.missed)


if __name__ == "__main__":
    sys.exit(main())
