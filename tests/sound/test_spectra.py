import librosa
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from data_download import UserError
from helpers import learn, sound
from helpers.sound import mel
from helpers.sound.features import statistics_without_texture
from helpers.sound.recording import read_all
from helpers.sound.scaling import scaled_decibels
from helpers.sound.snippets import ARTICLE_SLICING, sounding_snippets
from helpers.sound.spectra import power_blocks


def in_db(power):
    return librosa.power_to_db(power, ref=np.max)


def whole(samples, spectrogram):
    return np.concatenate(list(power_blocks([samples], spectrogram)))


@pytest.mark.parametrize("recipe", ["crnn", "fast", "whisper", "xception"])
def test_spectrograms_equal_librosas(recipe, voice):
    f = (learn.Whisper if recipe == "whisper" else learn.get_recipe(recipe)).spectrogram
    samples = voice(rate=f.rate)
    expected = (
        np.abs(librosa.stft(samples * f.full_scale, n_fft=f.n_fft, hop_length=f.hop, window=f.window)) ** 2
    )
    if f.n_mels:
        expected[librosa.fft_frequencies(sr=f.rate, n_fft=f.n_fft) < f.lowest_hz] = 0
        expected = librosa.feature.melspectrogram(S=expected, sr=f.rate, n_mels=f.n_mels)
    np.testing.assert_allclose(whole(samples, f), expected.T, rtol=2e-3, atol=expected.max() * 1e-9)


@pytest.mark.filterwarnings("ignore:Empty filters")
@pytest.mark.parametrize(("bands", "rate", "n_fft"), [(1, 1000, 16), (80, 16_000, 400), (300, 768_000, 2047)])
def test_mel_filters_equal_librosas(bands, rate, n_fft):
    expected = librosa.filters.mel(sr=rate, n_fft=n_fft, n_mels=bands).T
    np.testing.assert_allclose(mel.filters(bands, rate, n_fft), expected, rtol=1e-5, atol=1e-12)


@given(st.integers(1, 5000), st.lists(st.integers(0, 5000), max_size=5), st.sampled_from([64, 255, 700]))
def test_blocks_of_any_size_give_the_same_frames(length, cuts, hop):
    features = sound.Spectrogram(n_fft=255, hop=hop, n_mels=20)
    samples = np.random.default_rng(0).normal(size=length).astype(np.float32)
    streamed = np.concatenate(list(power_blocks(np.split(samples, sorted(cuts)), features)))
    assert len(streamed) == 1 + length // hop
    np.testing.assert_allclose(streamed, whole(samples, features), rtol=1e-4)


def test_a_snippet_equals_librosas_for_the_same_samples(tmp_path, voice):
    soundfile.write(path := tmp_path / "a.wav", np.c_[(x := voice(seconds=30, rate=44_100)), x / 2], 44_100)
    snippets = sounding_snippets(read_all([path], sound.Spectrogram())[0], ARTICLE_SLICING)
    assert len(snippets) == 14
    start, power = snippets[9].start * 512, snippets[9].power()
    assert abs(start / 22_050 - 18) < 0.012
    expected = librosa.feature.melspectrogram(y=librosa.load(path)[0][start : start + 66_150], n_mels=100).T
    assert power.shape == (130, 100) and power.max() == 1
    np.testing.assert_allclose(in_db(power[3:-3]), in_db(expected[3:-3]), atol=0.1)


@pytest.mark.parametrize("scaling", [sound.min_max, sound.z_score, sound.log_scale, scaled_decibels])
@pytest.mark.parametrize("value", [0, 1e-30, 7e14])
def test_scalings_are_finite_on_silence_and_constants(scaling, value):
    assert np.isfinite(scaling(np.full((5, 4), value, np.float32))).all()


@given(arrays(np.float64, (4, 5), elements=st.integers(0, 10**12)))
def test_a_rescaled_z_score_is_min_max(x):
    x[0, 0] = 0
    np.testing.assert_allclose(sound.min_max(sound.z_score(x)), sound.min_max(x), atol=1e-9)


def test_scalings_give_the_articles_values():
    x = np.array([1.0, 10, 100])
    np.testing.assert_allclose(sound.min_max(x), [0, 1 / 11, 1])
    np.testing.assert_allclose(sound.log_scale(x), [0, 0.5, 1])
    np.testing.assert_allclose(sound.z_score(x), np.array([-36, -27, 63]) / np.sqrt(1998))
    np.testing.assert_allclose(sound.decibels(np.array([1e-12, 0.1, 10])), [-80, -20, 0])


def test_decibels_and_mfccs_equal_librosas(voice):
    mel = librosa.feature.melspectrogram(y=voice(), n_mels=128)
    np.testing.assert_allclose(sound.decibels(mel), in_db(mel), atol=1e-3)
    mfcc = librosa.feature.mfcc(S=in_db(mel), n_mfcc=20)
    found = sound.mfcc_statistics(mel.T, sound.Spectrogram(n_mels=128))
    np.testing.assert_allclose(found[:40], np.r_[mfcc.mean(axis=1), mfcc.std(axis=1)], atol=1e-3)


def test_mfcc_statistics_do_not_tell_which_end_of_a_clip_was_cut(voice):
    fading = librosa.feature.melspectrogram(y=voice(seconds=2) * np.geomspace(1, 0.01, 44_100)).T
    forwards, backwards = (sound.mfcc_statistics(x, sound.Spectrogram()) for x in (fading, fading[::-1]))
    np.testing.assert_allclose(forwards, backwards, atol=1e-3)


@pytest.mark.parametrize("frames", [1, 2, 9, 400])
@pytest.mark.parametrize(("features", "size"), [(sound.mfcc_statistics, 60), (sound.rich_statistics, 1440)])
def test_features_have_one_size_and_ignore_loudness(frames, features, size):
    spectrogram = learn.FeatureRidge().spectrogram
    power = np.random.default_rng(frames).gamma(1, size=(frames, 80)).astype(np.float32)
    assert features(power, spectrogram).shape == (size,)
    assert np.isfinite(features(power * 0, spectrogram)).all()
    np.testing.assert_allclose(features(power / 2**20, spectrogram), features(power, spectrogram), atol=1e-3)


@pytest.mark.parametrize(("n_mels", "size"), [(None, 782), (32, 766)])
def test_rich_statistics_take_other_spectrograms_and_begin_as_saved_classifiers_expect(n_mels, size):
    spectrogram = sound.Spectrogram(n_mels=n_mels)
    power = np.random.default_rng(0).gamma(1, size=(50, spectrogram.bands)).astype(np.float32)
    assert np.isfinite(sound.rich_statistics(power, spectrogram)).all()
    assert statistics_without_texture(power, spectrogram).shape == (size,)


def test_rich_statistics_refuse_too_few_bands():
    with pytest.raises(UserError, match="16 bands or more, not 12"):
        sound.rich_statistics(np.ones((50, 12)), sound.Spectrogram(n_mels=12))
