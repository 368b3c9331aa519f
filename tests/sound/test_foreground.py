"""Finding the sound in a recording that also holds a room."""

import numpy as np
import pytest
from noises import hiss, hum_and_rumble, pink

from helpers import learn
from helpers.sound.decode import array_blocks
from helpers.sound.recording import temporary_recording
from helpers.sound.spectra import Spectrogram

RATE = 22_050
SPECTROGRAMS = [learn.FeatureRidge().spectrogram, learn.FeatureSVM().spectrogram, Spectrogram(n_mels=None)]


def found(samples, spectrogram=SPECTROGRAMS[0]):
    """The starts and stops, in seconds."""
    with temporary_recording(array_blocks(samples.astype(np.float32), RATE), spectrogram) as recording:
        return np.ravel(recording.foreground) / spectrogram.frames_per_second


def noise(kind, seconds, seed=0):
    return kind(round(seconds * RATE), RATE, np.random.default_rng(seed))


@pytest.mark.parametrize("spectrogram", SPECTROGRAMS)
@pytest.mark.parametrize(("kind", "down"), [(hiss, 50), (hum_and_rumble, 30), (pink, 20)])
@pytest.mark.parametrize("gain", [1, 0.01])
def test_sounds_are_found_in_a_background_at_any_volume(voice, spectrogram, kind, down, gain):
    sound = voice(seconds=2)
    room = noise(kind, 20) * sound.std() * 10 ** (-down / 20)
    for second in (5, 12):
        room[second * RATE : (second + 2) * RATE] += sound
    assert found(room * gain, spectrogram) == pytest.approx([5, 7, 12, 14], abs=0.1)


@pytest.mark.parametrize(("kind", "down"), [(hum_and_rumble, 10), (pink, 12)])
def test_a_short_sound_is_found_in_a_loud_background(voice, kind, down):
    sound = voice(seconds=1)
    room = noise(kind, 6) * sound.std() * 10 ** (-down / 20)
    room[2 * RATE : 3 * RATE] += sound
    assert found(room) == pytest.approx([2, 3], abs=0.15)


@pytest.mark.parametrize("kind", [hiss, pink, hum_and_rumble])
def test_a_steady_sound_is_kept_whole_alone_and_found_in_a_quieter_one(kind):
    steady = 0.1 * noise(kind, 5)
    assert found(steady) == pytest.approx([0, 5], abs=0.05)
    assert found(np.r_[3e-4 * noise(hiss, 10, seed=1), steady]) == pytest.approx([10, 15], abs=0.05)


def test_a_quiet_passage_of_music_is_kept(voice):
    notes = np.concatenate([voice(seed=i, seconds=0.5) * np.geomspace(1, 0.02, RATE // 2) for i in range(12)])
    assert found(np.r_[notes, notes / 15, notes]) == pytest.approx([0, 18], abs=0.05)


@pytest.mark.parametrize("count", [2, 300, 1500, 3000])
def test_a_click_is_a_sound(count):
    start, stop = found(np.random.default_rng(0).normal(0, 0.1, count))
    assert start < stop


@pytest.mark.parametrize("spectrogram", SPECTROGRAMS[:2])
def test_a_constant_offset_leaves_no_click_at_the_ends(voice, spectrogram):
    faint, levels = voice(seconds=1) / 100, []
    for offset in (0, 0.05):
        with temporary_recording(array_blocks(faint + offset, RATE), spectrogram) as recording:
            levels.append(10 * np.log10(recording.read(0, recording.frames).sum(axis=1)))
    assert levels[1] == pytest.approx(levels[0], abs=0.01)
