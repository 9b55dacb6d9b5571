"""Entry point of `llmsub-eval`."""

from llmsub.cli.shell import new_app, run_app
from llmsub_eval.cli import compare, run, score, study

app = new_app("Score lexical substitution and simplification systems by the benchmarks' official rules.")
app.command()(score.score)
app.command()(run.run)
app.command()(compare.compare)
app.command()(study.study)
app.command()(study.report)


def main() -> None:
    run_app(app)
