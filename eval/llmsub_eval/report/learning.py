"""Learning curves, after Figures 3 and 4 of the PromptSub paper."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from llmsub_eval.report.chapters import Chapter
from llmsub_eval.report.plotting import Plot, look_of, panels, saved
from llmsub_eval.report.rows import Row, labelled
from llmsub_eval.report.table import sentences
from llmsub_eval.stored import ModelFacts

_VALIDATION = {"eval_loss": "Validation loss", "eval_p@1": "Validation P@1"}
_TRAINING = {"loss": "Training loss"}
_MOST_MARKERS = 20


def learning_plot(chapter: Chapter) -> Plot | None:
    """Of validation or, if no run was validated, of training."""
    for curves in (_VALIDATION, _TRAINING):
        # A run that was decoded in two ways learned only once.
        once = {row.runs[0].model.run: row for row in chapter.systems if any(_has(row, c) for c in curves)}
        if rows := labelled(list(once.values())):
            return _plot(
                chapter, rows, {c: name for c, name in curves.items() if any(_has(r, c) for r in rows)}
            )
    return None


def early_stop(model: ModelFacts) -> float | None:
    """The epoch at which patience ran out, if that cut the training short."""
    validations, settings = _points(model, "eval_loss"), model.settings
    in_vain = sum(point["step"] > model.step for point in validations)
    if not 0 < settings.get("patience", 0) <= in_vain:
        return None
    last = validations[-1]
    if settings.get("max_steps", 0) > 0:
        return last["epoch"] if last["step"] < settings["max_steps"] else None
    return last["epoch"] if last["epoch"] < settings["num_train_epochs"] else None


def _plot(chapter: Chapter, rows: list[Row], curves: dict[str, str]) -> Plot:
    models = [row.runs[0].model for row in rows]
    caption = sentences(
        f"Learning curves of the runs scored on {chapter.title}.",
        "No run was validated." if curves == _TRAINING else "A star marks the step that was kept.",
        "A dotted line marks the epoch at which a run stopped early." if any(map(early_stop, models)) else "",
        "Faint lines are the seeds after the first." if any(len(row.runs) > 1 for row in rows) else "",
    )
    with panels(len(curves), [row.label for row in rows]) as (figure, axes):
        for panel, (curve, name) in zip(axes, curves.items(), strict=True):
            for index, row in enumerate(rows):
                _draw(panel, row, curve, index)
            panel.set(xlabel="Epoch", ylabel=name)
            panel.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=3))
        return saved(figure, f"{chapter.slug}_learning", caption)


def _draw(panel: Axes, row: Row, curve: str, index: int) -> None:
    look = look_of(index)
    first, *others = (run.model for run in row.runs)
    for model in others:
        panel.plot(*_curve(model, curve), color=look["color"], alpha=0.25, linewidth=0.7)
    epochs, values = _curve(first, curve)
    panel.plot(epochs, values, markevery=len(epochs) // _MOST_MARKERS + 1, **look)
    for point in _points(first, curve):
        if point["step"] == first.step and curve in _VALIDATION:
            panel.plot(
                point["epoch"], point[curve], "*", color=look["color"], ms=10, mec="w", mew=0.5, zorder=3
            )
    if epoch := early_stop(first):
        # Each row's dots are shifted, so that runs which stop together all show.
        panel.axvline(epoch, color=look["color"], linestyle=(1.5 * index, (1.2, 3.3)))


def _has(row: Row, curve: str) -> bool:
    return bool(_points(row.runs[0].model, curve))


def _points(model: ModelFacts, curve: str) -> list[dict[str, float]]:
    return [point for point in model.history if curve in point]


def _curve(model: ModelFacts, curve: str) -> tuple[list[float], list[float]]:
    points = _points(model, curve)
    return [point["epoch"] for point in points], [point[curve] for point in points]
