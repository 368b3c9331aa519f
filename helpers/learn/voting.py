"""From the probabilities of many snippets to those of each recording."""

import pandas as pd


def soft_vote(probabilities: pd.DataFrame) -> pd.DataFrame:
    """Average each class's probability over the snippets of a recording."""
    return probabilities.groupby(level="recording").mean()
