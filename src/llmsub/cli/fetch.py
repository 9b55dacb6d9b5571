"""`llmsub fetch`."""

import typer

from llmsub.cli.plan import RecipeArgument
from llmsub.data import training_data
from llmsub.training.recipe import Recipe


def fetch(context: typer.Context, recipe_file: RecipeArgument) -> None:
    """Download a recipe's model and data, so that it trains offline. Takes the flags of `train`."""
    from llmsub.planning.model_files import fetch_for
    from llmsub.training.flags import read_settings

    recipe, _ = Recipe.split_from(read_settings(context.args, recipe_file))
    training_data(recipe.data, recipe.leave_out)  # reading fetches the test sets that are kept out, too
    fetch_for(recipe)
    print(f"{recipe.model} and {', '.join(recipe.data)} are here; the job can run with HF_HUB_OFFLINE=1.")
