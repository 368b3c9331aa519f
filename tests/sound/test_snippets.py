from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_download import UserError
from helpers import sound
from helpers.sound.recording import Recording, temporary_recording
from helpers.sound.snippets import ARTICLE_SLICING, all_snippets, snippet_starts, sounding_snippets


def cut(samples, slicing=ARTICLE_SLICING):
    """Each snippet's start in seconds, and the first one's power."""
    with temporary_recording([(samples.astype(np.float32), 22_050)], sound.Spectrogram()) as recording:
        snippets = sounding_snippets(recording, slicing)
        return np.array([snippet.start_seconds for snippet in snippets]), snippets[0].power()


@pytest.mark.parametrize(
    ("duration", "count"), [(0.2, 1), (3, 1), (4.99, 1), (5, 2), (29.9, 14), (30, 14), (180, 89)]
)
def test_the_articles_counts(duration, count):
    assert len(snippet_starts(duration, seconds=3, step=2)) == count


@given(st.floats(0.001, 4000), st.floats(0.2, 30), st.floats(0, 0.9))
def test_snippets_fit_and_no_further_one_would(duration, seconds, share):
    starts = snippet_starts(duration, seconds, step=(1 - share) * seconds)
    assert starts[0] == 0
    assert len(starts) == 1 or starts[-1] + seconds <= duration + 1e-6
    assert starts[-1] + seconds * (2 - share) > duration


@given(st.integers(1, 10**7), st.booleans())
def test_frames_stay_inside_the_recording(samples, elastic):
    frames = 1 + samples // 512
    recording = Recording(None, None, sound.Spectrogram(), samples / 22_050, 22_050, "", False, frames)
    slicing = sound.Slicing(3, elastic=True) if elastic else sound.Slicing(3, 1)
    spans = [(snippet.start, snippet.stop) for snippet in all_snippets(recording, slicing)]
    assert all(0 <= start < stop <= frames for start, stop in spans)
    lengths = [stop - start for start, stop in spans]
    assert sum(lengths) == frames if elastic else set(lengths) == {min(130, frames)}


def test_a_short_recording_is_padded_with_silence(voice):
    snippet = cut(voice(seconds=1))[1]
    assert snippet.shape == (130, 100) and snippet[:43].any(axis=1).all() and not snippet[44:].any()


def test_most_keeps_the_first_or_a_repeatable_random_choice(voice):
    first = sound.Slicing(1, most=5)
    assert cut(voice(seconds=40), first)[0].round().tolist() == [0, 1, 2, 3, 4]
    chosen = [cut(voice(seconds=40), replace(first, random=True))[0].tolist() for _ in range(2)]
    assert chosen[0] == chosen[1] and len(set(chosen[0])) == 5 and chosen[0][-1] > 10


def test_silence_gives_no_snippets(voice):
    quiet = np.zeros(10 * 22_050)
    starts = cut(np.concatenate([quiet, voice(seconds=3), quiet, voice(seconds=3), quiet]))[0]
    np.testing.assert_allclose(starts, [10, 23], atol=0.1)


def test_an_overlap_must_be_shorter_than_the_snippet():
    with pytest.raises(UserError, match="overlap"):
        sound.Slicing(3, 3)
