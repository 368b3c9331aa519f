"""Gather what `sureness` learns from: true snippets, degraded copies of them, and decoys."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..sound.decoys import decoys
from ..sound.features import TEXTURE_VALUES, rich_statistics
from . import ridge, sureness
from .estimator import Examples
from .extraction import Encoder, Features, extract, row_of
from .splits import Fold
from .sureness import DECOY, Likeness

MOST_ROWS = 1200  # and as many copies
MOST_COPIES = 5  # of each recording
MOST_DECOYS = 250


def learn_likeness(
    examples: Examples,
    to_degrade: Callable[[Examples], list[Examples]],
    features: Features,
    layer: int,
    folds: list[Fold],
) -> Likeness:
    examples = examples.at(ridge.draw_rows(examples.weights(), MOST_ROWS))
    originals = len(examples.snippets)
    copies = to_degrade(examples)[: min(MOST_COPIES, 2 * MOST_ROWS // originals - 1)]

    rows = [extract(examples.snippets, features)]
    rows += [extract(each.snippets, features, number) for number, each in enumerate(copies)]
    classes = [each.classes for each in [examples, *copies]]
    owners = [each.owners for each in [examples, *copies]]

    if not isinstance(features, Encoder):  # which is too slow for decoys
        count, spectrogram = min(MOST_DECOYS, 2 * originals), examples.snippets[0].recording.spectrogram
        powers = decoys(examples.snippets, count)
        rows.append(np.stack([row_of(power, features, spectrogram) for power in powers]))
        classes.append(np.full(count, DECOY))
        owners.append(np.full(count, DECOY))

    values = np.concatenate(rows)[:, [layer]]
    if features is rich_statistics:  # Texture tells the classes apart, but makes speech seem like them.
        values = values[..., :-TEXTURE_VALUES]
    likeness = sureness.fit(values, np.concatenate(classes), np.concatenate(owners), originals, folds)
    return replace(likeness, layer=layer)
