import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from helpers import learn, sound
from helpers.sound.spectra import spectrogram_blocks
from helpers.sound.statistics import mfcc_statistics


def in_db(power):
    return librosa.power_to_db(power, ref=np.max)


@pytest.mark.parametrize(
    "recipe", [learn.CRNN, learn.FAST, learn.WHISPER, learn.XCEPTION], ids=lambda r: r.name
)
def test_spectrograms_equal_librosas(recipe, voice):
    f = recipe.features
    samples = voice(rate=f.rate)
    expected = (
        np.abs(librosa.stft(samples * f.full_scale, n_fft=f.n_fft, hop_length=f.hop, window=f.window)) ** 2
    )
    if f.n_mels:
        expected[librosa.fft_frequencies(sr=f.rate, n_fft=f.n_fft) < f.lowest_hz] = 0
        expected = librosa.feature.melspectrogram(S=expected, sr=f.rate, n_mels=f.n_mels)
    np.testing.assert_allclose(
        sound.spectrogram(samples, f), expected.T, rtol=2e-3, atol=expected.max() * 1e-9
    )


@given(st.integers(1, 5000), st.lists(st.integers(0, 5000), max_size=5), st.sampled_from([64, 255, 700]))
def test_blocks_of_any_size_give_the_same_frames(length, cuts, hop):
    features = sound.Features(n_fft=255, hop=hop, n_mels=20)
    samples = np.random.default_rng(0).normal(size=length).astype(np.float32)
    streamed = np.concatenate(list(spectrogram_blocks(np.split(samples, sorted(cuts)), features)))
    assert len(streamed) == 1 + length // hop
    np.testing.assert_allclose(streamed, sound.spectrogram(samples, features), rtol=1e-4)


def test_a_snippet_equals_librosas_for_the_same_samples(tmp_path, voice):
    import pandas as pd

    soundfile.write(path := tmp_path / "a.wav", np.c_[(x := voice(seconds=30, rate=44_100)), x / 2], 44_100)
    snippets = sound.snippet_set(
        pd.DataFrame({"path": [path], "label": "a"}), learn.CRNN.features, learn.CRNN.slicing
    )
    assert len(snippets) == 14
    start = snippets.places[9][1] * 512
    assert abs(start / 22_050 - 18) < 0.012
    expected = librosa.feature.melspectrogram(y=librosa.load(path)[0][start : start + 66_150], n_mels=100).T
    assert snippets[9].shape == (130, 100) and snippets[9].max() == 1
    np.testing.assert_allclose(in_db(snippets[9][3:-3]), in_db(expected[3:-3]), atol=0.1)


@pytest.mark.parametrize("scaling", [*sound.SCALINGS, "decibels"])
@pytest.mark.parametrize("value", [0, 1e-30, 7e14])
def test_scalings_are_finite_on_silence_and_constants(scaling, value):
    assert np.isfinite(sound.scale(np.full((5, 4), value, np.float32), scaling)).all()


@given(arrays(np.float64, (4, 5), elements=st.integers(0, 10**12)))
def test_a_rescaled_z_score_is_min_max(x):
    x[0, 0] = 0
    np.testing.assert_allclose(sound.scale(x, "z-score, rescaled"), sound.min_max(x), atol=1e-9)


def test_scalings_give_the_articles_values():
    x = np.array([1.0, 10, 100])
    np.testing.assert_allclose(sound.scale(x, "min-max"), [0, 1 / 11, 1])
    np.testing.assert_allclose(sound.scale(x, "log"), [0, 0.5, 1])
    np.testing.assert_allclose(sound.scale(x, "z-score"), np.array([-36, -27, 63]) / np.sqrt(1998))
    np.testing.assert_allclose(sound.decibels(np.array([1e-12, 0.1, 10])), [-80, -20, 0])


@pytest.mark.parametrize("frames", [1, 2, 9, 400])
def test_summaries_have_one_size_and_ignore_loudness(frames):
    power = np.random.default_rng(frames).gamma(1, size=(frames, 80)).astype(np.float32)
    for summary, size in [
        (mfcc_statistics, 80),
        (lambda x: sound.rich_statistics(x, learn.FAST.features), 782),
    ]:
        assert summary(power).shape == (size,)
        assert np.isfinite(summary(power * 0)).all()
        np.testing.assert_allclose(summary(power / 2**20), summary(power), atol=1e-3)
