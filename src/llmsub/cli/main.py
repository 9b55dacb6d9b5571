"""Entry point of `llmsub`."""

from llmsub.cli import data, fetch, fit_reranker, merge, plan, suggest, train
from llmsub.cli.shell import new_app, run_app

app = new_app("Fine-tune causal language models to suggest substitutes for a word in context.")
app.command()(suggest.suggest)
app.command(context_settings=train.PASS_FLAGS_ON, epilog=train.describe_settings())(train.train)
app.command(context_settings=train.PASS_FLAGS_ON)(plan.plan)
app.command(context_settings=train.PASS_FLAGS_ON)(fetch.fetch)
app.command()(merge.merge)
app.command()(fit_reranker.fit_reranker)
app.add_typer(data.app, name="data")


def main() -> None:
    run_app(app)
