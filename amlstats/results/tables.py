"""A table of text, in a terminal, a page, Markdown or LaTeX. Every string in it stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import zip_longest
from textwrap import fill
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

MOST_ROWS_SHOWN = 200
_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    | {letter: f"{{{letter}}}" for letter in "[*`"}  # These would be read with the command before them.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$"}
)
LONG_NAME = 28
"""In letters. A report gives a longer name a line of its own, since a table has no column so wide."""


def one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def html(text: str) -> str:
    """Text for a page, on which a name is kept on one line if any line can hold it."""
    return re.sub(r"[\w./-]+", _unbroken, escape(text), flags=re.ASCII)


def _unbroken(match: re.Match[str]) -> str:
    word = match[0]
    if len(word) > LONG_NAME:
        return f'<span class="amlstats-long">{word.replace("_", "_<wbr>")}</span>'
    is_name = re.search(r"\w-\w", word) and not re.fullmatch(r"[A-Za-z]+-[a-z]+\.?", word)
    return f'<span style="white-space:nowrap">{word}</span>' if is_name else word


def latex(text: str) -> str:
    escaped = re.sub(r"-(?=-)", "-{}", one_line(text).translate(_LATEX))
    return re.sub(r"(?<![^\s(])-(?=\d)", "$-$", escaped)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def width(text: str) -> int:
    """The columns that the text takes in a terminal."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)


class Cell(NamedTuple):
    """A cell with a smaller line under it, such as an interval, or with a mark."""

    text: str
    under: str = ""
    mark: Literal["met", "unshown", "failed", "best"] | None = None

    def __str__(self) -> str:
        return f"{self.text} ({self.under})" if self.under else self.text

    def html(self) -> str:
        text = (
            f'<strong class="amlstats-{self.mark}">{html(self.text)}</strong>'
            if self.mark
            else html(self.text)
        )
        return f"{text}<br><small>{html(self.under)}</small>" if self.under else text

    def markdown(self) -> str:
        text = f"**{markdown(self.text)}**" if self.mark == "best" else markdown(self.text)
        return f"{text} ({markdown(self.under)})" if self.under else text

    def latex(self) -> str:
        text = rf"\textbf{{{latex(self.text)}}}" if self.mark == "best" else latex(self.text)
        if not self.under:
            return text
        return (
            rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\{{\scriptsize {latex(self.under)}}}\end{{tabular}}"
        )


@dataclass(frozen=True)
class Listing:
    """A table. A column that is empty throughout is left out, and a row's remark stands under it."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    remarks: Sequence[str | None] = ()

    def _grid(self, most: int | None = None) -> tuple[list[bool], list[tuple[Cell, ...]]]:
        """Whether each column holds numbers, and the rows from the header down."""
        rows = [
            [c if isinstance(c, Cell) else Cell(c) for c in row] for row in [self.header, *self.rows[:most]]
        ]
        columns = [column for column in zip(*rows, strict=True) if any(cell.text for cell in column[1:])]
        numbers = [
            all(re.match(r"[+<-]?\d|undefined$|cannot say$", cell.text) for cell in column[1:] if cell.text)
            for column in columns
        ]
        return numbers, list(zip(*columns, strict=True)) or [()]

    def _caption(self) -> str:
        cut = len(self.rows) > MOST_ROWS_SHOWN
        return self.caption + (f" (the first {MOST_ROWS_SHOWN} rows of {len(self.rows):,})" if cut else "")

    def text(self) -> str:
        numbers, rows = self._grid(MOST_ROWS_SHOWN)
        widths = [
            max(width(text) for cell in column for text in cell[:2]) for column in zip(*rows, strict=True)
        ]

        def line(texts: list[str]) -> str:
            gaps = [" " * (room - width(text)) for text, room in zip(texts, widths, strict=True)]
            cells = (g + t if right else t + g for t, g, right in zip(texts, gaps, numbers, strict=True))
            return one_line("  ".join(cells)).rstrip()

        lines = [one_line(self._caption())]
        for row, remark in zip_longest(rows, [None, *self.remarks][: len(rows)]):
            lines += [line([cell.text for cell in row]), line([cell.under for cell in row])]
            lines.append(fill(one_line(remark or ""), 100, initial_indent="  ^ ", subsequent_indent="    "))
        return "\n".join(filter(None, lines))

    def html(self, classes: str = "amlstats-table") -> str:
        numbers, (header, *rows) = self._grid(MOST_ROWS_SHOWN)
        # JupyterLab has no style sheet of ours, so the alignment is also inline.
        looks = [
            f'class="{"number" if right else "text"}" style="text-align:{"right" if right else "left"}"'
            for right in numbers
        ]
        head = "".join(f"<th {look}>{cell.html()}</th>" for look, cell in zip(looks, header, strict=True))
        body = []
        for row, remark in zip_longest(rows, self.remarks[: len(rows)]):
            cells = (
                f'<td {look} data-label="{escape(name.text)}">{cell.html()}</td>'
                for look, name, cell in zip(looks, header, row, strict=True)
            )
            body.append(f"<tr>{''.join(cells)}</tr>")
            if remark:
                opening = f'<tr class="remark"><td colspan="{len(header)}" style="text-align:left">'
                body.append(f"{opening}{html(remark)}</td></tr>")
        caption = f"<caption>{html(self._caption())}</caption>" if self._caption() else ""
        opening = f'<div class="{classes}"><table>{caption}<thead><tr>{head}</tr></thead><tbody>'
        return "\n".join([opening, *body, "</tbody></table></div>"])

    def markdown(self) -> str:
        numbers, rows = self._grid()
        head, *body = ([cell.markdown() for cell in row] for row in rows)
        rule = ["---:" if right else ":---" for right in numbers]
        table = "\n".join(f"| {' | '.join(cells)} |" for cells in [head, rule, *body])
        return f"{table}\n\n{markdown(self.caption)}\n"

    def latex(self) -> str:
        numbers, rows = self._grid()
        head, *body = (" & ".join(cell.latex() for cell in row) + r" \\" for row in rows)
        columns = "".join("r" if right else "l" for right in numbers)
        opening = [
            r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{latex(self.caption)}}}\smallskip",
        ]
        tabular = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
        return "\n".join([*opening, *tabular, r"\end{tabular}", r"\end{table}", ""])
