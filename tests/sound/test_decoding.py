"""Files whose header, suffix or format is not what it seems."""

import struct

import av
import numpy as np
import pytest
import soundfile

from data_download import UserError
from helpers import sound
from helpers.sound.decode import array_blocks

RATE = 16_000


def tone(hertz=300, seconds=1.0, rate=RATE):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(np.float32)


def pitch(samples):
    return np.abs(np.fft.rfft(samples - samples.mean())).argmax() * RATE / len(samples)


def heard(path):
    return sound.load_audio(path, rate=RATE)


def encoded(path, codec, *tracks, rate=RATE, layout="mono", default=None):
    with av.open(str(path), "w") as file:
        streams = [file.add_stream(codec, rate=rate, layout=layout) for _ in tracks]
        for number, stream in enumerate(streams):
            stream.disposition = int(number == default)
        for stream, samples in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = rate, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", {"endian": "BIG"}),
        ("a.wav", {"endian": "BIG", "subtype": "PCM_24"}),
        ("a.raw", {"format": "WAV"}),
        ("a.RAW", {"format": "FLAC"}),
        ("a.gsm", {"format": "AIFF"}),
    ],
)
def test_byte_order_and_suffix_do_not_matter(tmp_path, name, options):
    soundfile.write(tmp_path / name, tone(), RATE, **options)
    np.testing.assert_allclose(heard(tmp_path / name), tone(), atol=1e-4)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
@pytest.mark.parametrize(("default", "hertz"), [(0, 300), (1, 900), (None, 300)])
def test_the_default_track_is_heard_and_named(tmp_path, capsys, suffix, default, hertz):
    path = encoded(tmp_path / f"a.{suffix}", "aac", tone(300), tone(900), default=default)
    assert pitch(heard(path)) == pytest.approx(hertz, abs=5)
    assert "2 audio tracks" in capsys.readouterr().err


@pytest.mark.parametrize(("offset", "noise"), [(0.05, 0), (0, 0.01)])
def test_opposed_channels_do_not_cancel(tmp_path, offset, noise):
    hiss = np.random.default_rng(0).normal(0, noise, (RATE, 2))
    soundfile.write(tmp_path / "a.wav", np.c_[tone(), -tone()] / 10 + offset + hiss, RATE)
    assert heard(tmp_path / "a.wav") @ tone() == pytest.approx(tone() @ tone() / 10, rel=0.05)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24"])
@pytest.mark.parametrize("fields", [(4, 40), (40,)], ids=["both lengths", "one length"])
def test_a_header_that_counts_too_little_is_named(tmp_path, subtype, fields):
    soundfile.write(tmp_path / "start.wav", tone(seconds=0.25), RATE, subtype)
    soundfile.write(path := tmp_path / "a.wav", tone(seconds=3), RATE, subtype)
    content = bytearray(path.read_bytes())
    for at in fields:
        content[at : at + 4] = (tmp_path / "start.wav").read_bytes()[at : at + 4]
    path.write_bytes(content)
    with pytest.raises(UserError, match=r"a\.wav: its header counts 0\.25 s"):
        heard(path)


@pytest.mark.parametrize("start", [b"id3 " + struct.pack("<I", 10**5), b"ID3\x03\0", b"APETAGEX", None])
def test_a_cover_picture_or_padding_after_the_samples_is_not_sound(tmp_path, start):
    soundfile.write(path := tmp_path / "a.wav", tone(), RATE)
    picture = np.random.default_rng(0).bytes(10**5)
    path.write_bytes(path.read_bytes() + (start + picture if start else bytes(10**5)))
    np.testing.assert_allclose(heard(path), tone(), atol=1e-4)


@pytest.mark.parametrize("suffix", ["flac", "mp3"])
def test_a_title_in_an_old_encoding_changes_nothing(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        file.title = "cafX au lait"
        file.write(tone())
    clean, content = heard(path), path.read_bytes()
    assert b"cafX" in content
    path.write_bytes(content.replace(b"cafX", "café".encode("latin-1")))
    np.testing.assert_array_equal(heard(path), clean)


@pytest.mark.parametrize("claimed", [RATE // 4, 3 * RATE])
def test_a_flac_that_misstates_its_length_is_read_whole(tmp_path, claimed):
    soundfile.write(path := tmp_path / "a.flac", tone(), RATE)
    content = path.read_bytes()
    path.write_bytes(content[:22] + struct.pack(">I", claimed) + content[26:])
    np.testing.assert_allclose(heard(path), tone(), atol=1e-4)


def test_an_mp3_inside_a_wav_is_read_whole(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.2, RATE)
    soundfile.write(
        mp3 := tmp_path / "a.mp3", np.r_[noise, np.zeros(2 * RATE)], RATE, bitrate_mode="VARIABLE"
    )
    with av.open(str(mp3)) as source, av.open(str(tmp_path / "a.wav"), "w") as file:
        stream = file.add_stream_from_template(source.streams.audio[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            file.mux(packet)
    assert len(heard(tmp_path / "a.wav")) / RATE == pytest.approx(3, abs=0.2)


@pytest.mark.parametrize(("codec", "suffix"), [("mp3", "mp3"), ("aac", "aac")])
@pytest.mark.parametrize(("rate", "layout"), [(RATE, "stereo"), (44_100, "mono")])
def test_a_format_that_changes_midway(tmp_path, codec, suffix, rate, layout):
    first = encoded(tmp_path / f"a.{suffix}", codec, tone(300, 2))
    second = encoded(tmp_path / f"b.{suffix}", codec, tone(900, 2, rate), rate=rate, layout=layout)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    samples = heard(first)
    assert len(samples) / RATE == pytest.approx(4, abs=0.3)
    assert [pitch(samples[:RATE]), pitch(samples[-RATE:])] == pytest.approx([300, 900], abs=5)


def test_the_pauses_of_a_voice_note_are_no_damage(tmp_path):
    speech, comfort_noise = b"\x3c" + bytes(range(30)) + b"\0", b"\x44" + bytes(4) + b"\x0e"
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + speech * 50 + comfort_noise * 100)
    assert len(heard(tmp_path / "a.amr")) == 3 * RATE  # 150 frames of 20 ms


@pytest.mark.parametrize("place", [0.2, 0.35, 0.5, 0.65, 0.8])
def test_a_few_damaged_bytes_cost_only_their_packets(tmp_path, place):
    content = bytearray(encoded(path := tmp_path / "a.aac", "aac", tone(seconds=2)).read_bytes())
    at = round(place * len(content))
    content[at : at + 64] = np.random.default_rng(0).bytes(64)
    path.write_bytes(content)
    assert len(heard(path)) > 1.5 * RATE and pitch(heard(path)[-3000:-1000]) == pytest.approx(300, abs=10)


@pytest.mark.parametrize(
    ("bits", "kind"), [(15, np.int16), (15, np.int64), (23, np.int32), (31, np.int32), (31, np.int64)]
)
def test_integers_are_scaled_by_what_they_hold(bits, kind):
    [(samples, _)] = array_blocks((tone() * 2.0**bits).astype(kind), RATE)
    np.testing.assert_allclose(samples, tone(), atol=1e-4)


@pytest.mark.parametrize(("samples", "reason"), [(tone() * 1e30, "no sound"), (tone() * 1j, "real numbers")])
def test_numbers_that_are_no_samples_are_refused(samples, reason):
    with pytest.raises(UserError, match=reason):
        list(array_blocks(samples, RATE))
