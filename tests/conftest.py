import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from filelock import FileLock
from hypothesis import settings

import data_download

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# The encoder is the one thing that tests keep between runs, and it goes where a user's would.
USER_HOME = data_download.home()
PITCHES = {"high": 620, "low": 150, "middle": 310}


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPECTROLAB_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("SPECTROLAB_WORKERS", "1")  # pytest fills the cores, and each worker imports TensorFlow
        patch.delenv("SPECTROLAB_SCHEDULER", raising=False)
        yield data_download.home()


@pytest.fixture
def workers(monkeypatch):
    """Worker processes, as a user has them."""
    monkeypatch.delenv("SPECTROLAB_WORKERS")


@pytest.fixture(scope="session")
def unavailable():
    """Skip for want of a browser or a network, except in CI, which must have both."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def whisper_tiny(unavailable):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPECTROLAB_HOME", str(USER_HOME))
        try:
            return data_download.download("whisper-tiny")
        except data_download.UserError as error:
            unavailable(f"whisper-tiny could not be downloaded: {error}")


@pytest.fixture(scope="session")
def voice():
    def make(label="low", seed=0, seconds=1.5, rate=22_050):
        """A wavering tone with harmonics and a little noise. Its pitch is its label."""
        rng = np.random.default_rng([seed, PITCHES[label]])
        time = np.arange(round(seconds * rate)) / rate
        phase = 2 * np.pi * PITCHES[label] * rng.uniform(0.93, 1.07) * time + 2 * np.sin(25 * time)
        tone = sum(np.sin(k * phase) * rng.uniform(0.5, 1) / k for k in range(1, 6))
        swell = 1 + 0.6 * np.sin(rng.uniform(10, 30) * time)
        return (0.2 * tone * swell + rng.normal(0, 0.003, len(time))).astype(np.float32)

    return make


@pytest.fixture(scope="session")
def make_folder(voice):
    def make(folder, per_class=12, seconds=1.5):
        for label in PITCHES:
            (folder / label).mkdir(parents=True)
            for i in range(per_class):
                soundfile.write(folder / label / f"{label}.{i:02d}.wav", voice(label, i, seconds), 22_050)
        return folder

    return make


@pytest.fixture(scope="session")
def folder(make_folder, tmp_path_factory):
    return make_folder(tmp_path_factory.mktemp("audio") / "tones")


@pytest.fixture
def table(folder):
    return data_download.load(folder)


@pytest.fixture(scope="session")
def spectrolab():
    """Run the command in a fresh process."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "helpers.cli", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=400, **options)

    return run


@pytest.fixture(scope="session")
def trained(folder, tmp_path_factory, spectrolab):
    """The default classifier of the tones, made as a user would: its file, and what was printed."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:  # one training serves all of pytest's processes
        shared = shared.parent
    model, printed = shared / "my tones", shared / "printed.txt"
    with FileLock(shared / "training.lock"):
        if not printed.exists():
            done = spectrolab("train", folder, "--out", model, env=os.environ | {"SPECTROLAB_WORKERS": "2"})
            assert done.returncode == 0, done.stderr
            printed.write_text(done.stdout, encoding="utf-8")
    return model, printed.read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def classifier(trained):
    import helpers

    return helpers.load(trained[0])


@pytest.fixture(scope="session")
def encode():
    def write(path, samples, rate, codec, container=None):
        """Write stereo through FFmpeg's encoders, as phones and browsers do."""
        import av

        frame = av.AudioFrame.from_ndarray(np.stack([samples, samples]), format="fltp", layout="stereo")
        frame.sample_rate = rate
        with av.open(str(path), "w", format=container) as file:
            stream = file.add_stream(codec, rate=48_000)
            file.mux([*stream.encode(frame), *stream.encode(None)])

    return write
