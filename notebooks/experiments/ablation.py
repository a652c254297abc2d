"""The hybrid built again with one part more or less."""

from dataclasses import replace

import pandas as pd

from hybridvec_nb import Vectors
from hybridvec_nb.fusion.hybrid import fuse
from hybridvec_nb.fusion.ingredients import Ingredients
from hybridvec_nb.progress import progress
from hybridvec_nb.settings.fusion import Settings, Weights

WHOLE = "the hybrid"
# For the views that are off by default: the best weights found for them on the development sets.
TRIED = {"thesaurus": 0.1, "autoencoder": 0.1, "walks": 0.4}


def without(ingredients: Ingredients, *views: str) -> Ingredients:
    """Without these views' vectors. The vocabulary stays, so that scores compare."""
    return replace(
        ingredients,
        views={name: view for name, view in ingredients.views.items() if name not in views},
        glosses=None if "glosses" in views else ingredients.glosses,
        spelling=None if "spelling" in views else ingredients.spelling,
    )


def ablate(
    ingredients: Ingredients, trained: dict[str, Vectors], settings: Settings
) -> dict[str, Vectors]:
    """Builds on the first `settings.ablation_words` words, each with one part more or less.

    Views overlap, so that understates each one. The last builds therefore add each of the `trained`
    views alone to the pretrained vectors.
    """
    whole = ingredients.only(ingredients.words[: settings.ablation_words])
    senses = whole.entries["sense"]
    inside = whole.relations["source"].isin(senses) & whole.relations["target"].isin(senses)
    whole = replace(whole, relations=whole.relations[inside])  # the rest only cost time
    encoded = [name for name in ("spelling", "glosses") if getattr(whole, name)]
    unrelated = replace(without(whole, "walks"), relations=whole.relations[:0])
    bare = replace(without(unrelated, *encoded), entries=whole.entries[:0], views={})

    def weighing(parts: Ingredients, view: str, weight: float) -> tuple[Ingredients, Settings]:
        added = {view: trained[view]} if weight and view in trained else {}
        views = without(parts, view).views | added
        weights = Weights.of(settings.weights, **{view: weight})
        return replace(parts, views=views), Settings.of(settings, weights=weights)

    builds = {
        WHOLE: (whole, settings),
        **{f"no {name}": (without(whole, name), settings) for name in encoded},
        "no attract and repel": (whole, Settings.of(settings, sweeps=0)),
        "no relations": (unrelated, settings),
    }
    for view in (*trained, "senses"):
        weight = TRIED.get(view, settings.weights.other)
        is_used = settings.weights.senses > 0 if view == "senses" else view in whole.views
        builds[f"{'no' if is_used else 'with'} {view}"] = weighing(
            whole, view, weight * (not is_used)
        )
    builds["pretrained alone"] = bare, settings
    for view in trained:
        builds[f"pretrained + {view}"] = weighing(
            bare, view, TRIED.get(view, settings.weights.other)
        )
    return {
        name: fuse(parts, chosen).vectors
        for name, (parts, chosen) in progress(builds.items(), desc="Ablation", unit="build")
    }


def gain(means: pd.Series, view: str) -> float:
    """What a view adds to the mean score of `ablate`'s builds, beside all the other parts."""
    return means.get(f"with {view}", means[WHOLE]) - means.get(f"no {view}", means[WHOLE])
