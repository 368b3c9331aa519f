"""Illustrations of the three building blocks, each computed in NumPy from the input that it is given."""

import matplotlib.pyplot as plt
import numpy as np

from .style import COLOURS


def convolution(image: np.ndarray) -> None:
    """Two 3 x 3 kernels, and what each finds in a (frequency, time) image."""
    onset = np.array([[-1, 0, 1]] * 3)
    patches = np.lib.stride_tricks.sliding_window_view(image, (3, 3))
    _, axes = plt.subplots(1, 5, figsize=(9, 2.9), width_ratios=(3, 1.3, 3, 1.3, 3))
    axes[0].imshow(image, origin="lower")
    axes[0].set(title="input", xlabel="time", ylabel="frequency")
    kernels = {"A finds onsets": onset, "B finds steady tones": np.array([[-1] * 3, [2] * 3, [-1] * 3])}
    for (name, kernel), small, large in zip(kernels.items(), axes[1::2], axes[2::2], strict=True):
        small.imshow(kernel, cmap="PuOr", vmin=-4, vmax=4)
        small.set_title(f"kernel {name[0]}")
        for (row, column), weight in np.ndenumerate(kernel):
            small.text(column, row, str(weight), ha="center", va="center")
        large.imshow((patches * kernel).sum(axis=(2, 3)).clip(0), origin="lower")
        large.set_title(name)
    for ax in axes:
        ax.set(xticks=[], yticks=[])


def batch_norm(batch: np.ndarray) -> None:
    """The values of two channels over a batch of images, before and after each is standardised."""
    earlier, later = batch[..., :-1], batch[..., 1:]
    channels = {"a smoothing kernel": later + earlier, "an onset kernel": later - earlier}
    _, (before, after) = plt.subplots(1, 2, figsize=(8, 2.9))
    for (name, values), dashes in zip(channels.items(), ("-", "--"), strict=True):
        look = {"histtype": "step", "linewidth": 2, "linestyle": dashes, "label": name}
        before.hist(values.ravel(), np.linspace(-1, 2, 61), **look)
        after.hist(((values - values.mean()) / values.std()).ravel(), np.linspace(-4, 4, 33), **look)
    before.set(title="before", xlabel="output value", ylabel="pixels")
    after.set(title="after batch norm", xlabel="output value")
    before.legend(fontsize="small")


def gru() -> None:
    """One GRU unit with a gate that we set ourselves: open to take in, shut to remember."""
    heard = np.array([0.1, 0.9, 0.8, 0.2, -0.3, 0.1, -0.1, 0.2, -0.9, -0.7, 0.1, 0.3, -0.2, 0.1])
    gate = np.where(np.abs(heard) > 0.5, 0.9, 0.05)
    state = [0.0]
    for candidate, update in zip(heard, gate, strict=True):
        state.append((1 - update) * state[-1] + update * candidate)
    _, ax = plt.subplots(figsize=(8, 2.9))
    ax.bar(range(len(gate)), gate, color="0.85", label="update gate")
    ax.plot(heard, "o", color=COLOURS[1], label="candidate")
    ax.plot(state[1:], "s-", color=COLOURS[0], label="state")
    ax.set(
        xlabel="time step",
        ylabel="value",
        title="new state = (1 - gate) x state + gate x candidate (made-up values)",
    )
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
