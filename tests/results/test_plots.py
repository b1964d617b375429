"""Pictures draw the result's own numbers, under the right names, in text that can be read."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text

import amlstats as aml
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import BLUE, RED
from tests.results.examples import LABEL, NAMES, QUESTIONS, A, B, board

THREE = {"first": (150, 20), "second": (190, 300), "third": (100, 5)}
TWENTY = {f"a_detector_with_a_very_long_name_number_{i}_indeed": (60 + 7 * i, 10 + i * i) for i in range(20)}


def texts(figure):
    """The texts that are drawn, with their boxes."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    drawn, draw = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        figure.draw_without_rendering()
        patch.setattr(Text, "draw", lambda text, r: drawn.append(text) or draw(text, r))
        figure.draw(renderer)
    return [
        (t, t.get_window_extent(renderer)) for t in dict.fromkeys(drawn) if t.get_visible() and t.get_text()
    ]


def assert_legible(figure):
    found = texts(figure)
    assert found
    for text, box in found:
        assert figure.bbox.padded(1).contains(*box.min), text
        assert figure.bbox.padded(1).contains(*box.max), text
        assert text.get_fontsize() / 72 / figure.get_figwidth() * 366 >= 9, "too small on a phone"
    for (first, a), (second, b) in combinations(found, 2):
        assert not a.padded(-1).overlaps(b.padded(-1)), (first, second)


def read_off(axes, names=None):
    """What a reader takes from a forest plot: for each name, the bar and the dot at its height."""
    names = names or axes
    at = {t.xy[1]: t.get_text() for t in names.texts if isinstance(t, Annotation) and t.xy[0] == 0}
    at = at or dict(zip(names.get_yticks(), (t.get_text() for t in names.get_yticklabels()), strict=True))
    found = {}
    for line in axes.lines:
        if same_color(line.get_color(), BLUE):
            found.setdefault(line.get_ydata()[0], []).extend(line.get_xdata())
    return [(at[y], *values) for y, values in found.items()]


def test_each_bar_and_its_numbers_stand_at_their_own_name():
    result = board(THREE)
    for axes, metric in zip(result.plot().axes, ["recall", "precision", "fpr"], strict=True):
        rows = [getattr(result[name], metric) for name in THREE]
        assert metric in axes.get_title("left").casefold()
        assert read_off(axes) == [(row.detector, row.low, row.high, row.estimate) for row in rows]
        assert [t.get_text() for t in axes.texts] == [
            text for row in rows for text in (row.detector, str(row))
        ]
    assert [row[3] for row in read_off(result.plot("recall").axes[0])] == [0.75, 0.95, 0.5]


def test_many_bars_stand_at_their_own_names_too():
    result = board({f"d{i}": counts for i, counts in enumerate(TWENTY.values())}, metrics="recall,fpr")
    recall, fpr = result.plot().axes
    assert [(row[0], row[3]) for row in read_off(recall)] == [
        (f"d{i}", (60 + 7 * i) / 200) for i in range(20)
    ]
    assert [(row[0], row[3]) for row in read_off(fpr, recall)] == [
        (f"d{i}", (10 + i * i) / 5000) for i in range(20)
    ]


def test_a_difference_is_drawn_the_way_round_that_it_is_named():
    result = board({"old": (150, 20), "new": (170, 20)}, require="new.recall - old.recall >= -3%")
    (axes,), pair = result.plot_differences("recall").axes, result.comparison("new", "old", "recall")
    assert axes.texts[0].get_text() == "new minus"
    assert read_off(axes) == [("old", pair.low, pair.high, pytest.approx(0.1))]
    assert [line.get_xdata()[0] for line in axes.lines if same_color(line.get_color(), RED)] == [-0.03]


def test_a_limit_is_drawn_across_the_detectors_that_it_is_for():
    recall, _, fpr = board(THREE, require=["third.recall >= 99%", "fpr <= 0.5%"]).plot().axes
    drawn = [
        [
            (*set(line.get_xdata()), round(np.mean(line.get_ydata())))
            for line in axes.lines
            if line.get_color() == RED
        ]
        for axes in (recall, fpr)
    ]
    assert drawn == [[(0.99, 2)], [(0.005, 0), (0.005, 1), (0.005, 2)]]
    assert "0.5%" in fpr.get_xlabel()


def test_a_wide_interval_looks_wide_and_a_narrow_one_narrow():
    def share_of_axis(**counts):
        (axes,) = aml.binary_eval_with_ci(aml.from_counts(**counts), metrics="recall").plot().axes
        ((_, low, high, _),) = read_off(axes)
        return (high - low) / np.ptp(axes.get_xlim())

    assert share_of_axis(tp=4, fn=1) > 0.7
    assert share_of_axis(tp=8000, fn=2000) < 0.02


def test_a_confusion_matrix_has_each_count_in_its_place():
    (axes,) = aml.binary_eval(aml.from_counts(tp=1, fn=2, fp=3, tn=4)).plot_confusion().axes
    columns, rows = (
        [t.get_text() for t in ticks] for ticks in (axes.get_xticklabels(), axes.get_yticklabels())
    )
    counts = {
        (rows[round(t.get_position()[1])], columns[t.get_position()[0]]): t.get_text() for t in axes.texts
    }
    assert list(counts.items()) == [
        (("suspicious", "alert"), "1\ncaught"),
        (("suspicious", "no alert"), "2\nmissed"),
        (("normal", "alert"), "3\nfalse alerts"),
        (("normal", "no alert"), "4\nrightly passed"),
    ]
    weighted = aml.binary_eval(LABEL, A, weight=np.where(LABEL, 1, 9)).plot_confusion()
    assert "with no weights" in weighted.get_supxlabel()


def test_a_review_s_strata_bands_and_catches_stand_at_their_own_names():
    sheet, result = QUESTIONS["review"](), QUESTIONS["bands"]()
    assert [row[3] for row in read_off(sheet.plot().axes[0])] == [s.labels / s.cases for s in sheet.strata]
    own = result[NAMES[0]]
    shares, moves = (read_off(axes) for axes in own.plot_bands().axes)
    assert [row[1:] for row in shares] == [(band.low, band.high, band.share) for band in own.bands]
    assert shares[0][0] == f"{own.bands[0].start} and up"
    assert moves == [(str(m.threshold), m.low, m.high, m.catches) for b in own.bands if (m := b.move)]
    board = QUESTIONS["catches"]()
    ((name, *drawn),) = read_off(board.plot_catches().axes[0])
    (pair,) = board.catches
    assert name == f"{pair.a} against {pair.b}"
    assert drawn == [pair.low, pair.high, pair.extra]
    for figure in [*result.pictures(), *board.pictures(), own.plot_bands()]:
        assert_legible(figure)


def test_curves_follow_their_scores_and_every_name_is_in_the_legend():
    scores = {"_old": [0.9, 0.8, 0.7, 0.1], "new": [0.6, 0.7, 0.9, 0.8]}
    figure = aml.threshold_sweep([1, 0, 1, 0], scores).plot()
    workload, (legend,) = figure.axes[2], figure.legends
    assert [line.get_xydata().tolist() for line in workload.lines] == [[[1, 0.5], [3, 1]], [[1, 0.5], [4, 1]]]
    assert [t.get_text() for t in legend.get_texts()] == ["_old", "new"]
    assert [line.get_color() for line in legend.legend_handles] == [
        line.get_color() for line in workload.lines
    ]


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_result_is_legible_has_alt_text_and_draws_on_given_axes(question):
    result = QUESTIONS[question]()
    assert_legible(picture := result.plot())
    data, metadata = picture._repr_mimebundle_()
    assert data["image/png"]
    assert len(metadata["image/png"]["alt"]) > len(picture.get_label()) + 10
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert result.plot(ax=right) is figure
    assert (figure.axes, left.has_data(), right.has_data()) == ([left, right], False, True)


def test_given_axes_take_one_metric_each():
    result, axes = board(THREE), Figure().subplots(1, 2)
    result.plot(["FPR", "recall"], ax=axes)
    assert [read_off(panel)[0][3] for panel in axes] == [20 / 5000, 150 / 200]
    with pytest.raises(aml.InputError, match="one of ax for each"):
        result.plot(["fpr", "recall"], ax=axes[0])
    with pytest.raises(aml.InputError, match="no metric 'recal'"):
        result.plot(["fpr", "recal"])


@pytest.mark.parametrize("normal", [500, 400_000])
@pytest.mark.parametrize("detectors", [2, 4, 20])
def test_no_label_is_clipped_or_overlaps_and_a_report_s_pictures_fit_a_page(normal, detectors):
    result = board(
        dict(list(TWENTY.items())[:detectors]), normal=normal, bootstrap=200, require="fpr <= 0.01%"
    )
    for figure in result.pictures():
        assert_legible(figure)
        assert figure.get_figheight() <= 9.5
    if detectors == 4:
        assert_legible(result.plot_confusion())
        assert_legible(result.plot_resamples())


@pytest.mark.parametrize(("detectors", "segments"), [(1, 100), (3, 5), (12, 6)])
def test_segments_fit_a_page(detectors, segments):
    found = dict(list(TWENTY.items())[:detectors])
    figure = board(found, by=np.arange(5200) % segments, bootstrap=100).plot()
    assert_legible(figure)
    assert figure.get_figheight() <= 9.5


@pytest.mark.parametrize("question", ["intervals", "leaderboard"])
def test_names_are_drawn_as_typed(question):
    drawn = {text.get_text(): text.get_parse_math() for text, _ in texts(QUESTIONS[question]().plot())}
    assert [drawn[name] for name in NAMES] == [False, False]


def test_a_name_that_no_installed_font_can_draw_is_left_to_the_browser():
    name = "香港\U00020000"
    data, metadata = aml.binary_eval(LABEL, A, by=np.where(B, name, "x")).plot()._repr_mimebundle_()
    assert f">{name}</text>" in data["image/svg+xml"]
    assert name in metadata["image/svg+xml"]["alt"]


def test_a_segment_is_never_named_as_the_total_is():
    result = aml.binary_eval(LABEL, A, by=np.where(B, "(all)", "x"), metrics="recall")
    assert len({row[0] for row in read_off(result.plot().axes[0])}) == 3


def test_names_that_differ_get_labels_that_differ():
    prompts = [f"claude_sonnet_prompt_v{n}_temperature_0" for n in range(1, 21)]
    for limit in range(19, 40):
        assert all(f"v{n}_" in label for n, label in enumerate(labels(prompts, limit).values(), 1))
    rng = np.random.default_rng(0)
    for _ in range(200):
        names = {
            "".join(rng.choice(["a", "W", "香", "\n"], rng.integers(1, 60), p=[0.94, 0.02, 0.02, 0.02]))
            for _ in range(8)
        }
        found = labels(names, 20)
        assert len(set(found.values())) == len(names)
        assert max(map(len, found.values())) <= 24


def test_lines_are_drawn_from_their_columns():
    frame = pd.DataFrame({"a": [0.1, 0.2], "_b": [0.4, 0.3]}, index=[1, 2])
    figure = aml.plot_lines(frame, "Shares")
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[0.1, 0.2], [0.4, 0.3]]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["a", "_b"]
