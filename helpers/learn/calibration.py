"""Temperature scaling (Guo et al. 2017): of the answers that are given 80%, about 80% should be right."""

import numpy as np
from scipy.special import softmax

TEMPERATURES = (0.01, 100)


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Below 1 they become surer, and above 1 less sure. Their order stays."""
    return softmax(np.log(probabilities + 1e-30) / temperature, axis=-1)


def best_temperature(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The one with the lowest cross-entropy on held-out recordings.

    Half an imaginary mistake is shared among them, or four right out of four would mean certainty.
    """
    from scipy.optimize import minimize_scalar  # Prediction can do without.

    right = np.arange(probabilities.shape[1]) == classes[:, None]
    runner_up = np.where(right, -1, probabilities).argmax(axis=1)
    doubt = 0.5 / (len(classes) + 1)

    def loss(log_temperature: float) -> float:
        logs = np.log(tempered(probabilities, np.exp(log_temperature)) + 1e-300)
        return -np.mean((1 - doubt) * logs[right] + doubt * logs[np.arange(len(logs)), runner_up])

    return float(np.exp(minimize_scalar(loss, bounds=np.log(TEMPERATURES)).x))
