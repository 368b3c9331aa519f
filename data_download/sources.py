"""The catalogue: where each set comes from, on what terms, and how to cite it."""

from dataclasses import dataclass

from .messages import COMMAND

HUGGING_FACE = "https://huggingface.co"


@dataclass(frozen=True)
class Remote:
    """One file to download. `checksum` is "algorithm:digest", or None where none is published."""

    url: str
    checksum: str | None = None


@dataclass(frozen=True)
class Source:
    """A data set or an encoder. `files` maps each file to fetch to its mirrors, in order of preference."""

    title: str
    terms: str
    citation: str
    recordings: int  # In a complete copy.
    example: str  # A file that a copy holds, for error messages.
    files: dict[str, tuple[Remote, ...]]


SAVEE_GUIDE = f"""SAVEE is free for research, but each user must register, so it cannot be fetched for you.
  1. Register at https://cvssp.org/savee/Download.html
  2. Download AudioData.zip with the login that you are given.
  3. Run: {COMMAND} download savee --from PATH/TO/AudioData.zip
For emotional speech with no registration, run: {COMMAND} download emodb"""

_GTZAN_MIRRORS = (
    Remote(
        f"{HUGGING_FACE}/datasets/marsyas/gtzan/resolve/"
        "d2146561ecc7df707d9e6b8318885fe6a39668a2/data/genres.tar.gz",
        "sha256:b28cc067ff6199bd826f5d1a6931458586d64acae7f44b2e882b7a97af057531",
    ),
    Remote(
        "https://www.kaggle.com/api/v1/datasets/download/"
        "andradaolteanu/gtzan-dataset-music-genre-classification"
    ),
    Remote(
        "http://opihi.cs.uvic.ca/sound/genres.tar.gz",
        "sha256:24347e0223d2ba798e0a558c4c172d9d4a19c00bb7963fe055d183dadb4ef2c6",
    ),
)
_LISTS_URL = "https://raw.githubusercontent.com/boblsturm/GTZAN/fedc781026cf1a20034830f8071c98d93a422016"
_LISTS = {
    "index.txt": "52b42c6a5a309caae4a4ac1b5ca24ac9959508033735a0237e57b198ec77987e",
    "train_filtered.txt": "6252b4928f0a29185b894aed5babadae41104b4865f00aeff9b79de1c491f45c",
    "valid_filtered.txt": "2e0a0e0b513ab61ab206ee4e6fb5f18a41d26e469b160a765196cb47841e3b7e",
    "test_filtered.txt": "ce78134675f23d02ca4b7f73876c5778b36d8c2fbcccbe54a0359d1a2d86bdef",
}
_EMODB = Remote(
    "https://zenodo.org/records/7447302/files/emodb.zip?download=1", "md5:9d21362dbc5676ef3ab4745d83ced0db"
)
_RAVDESS = Remote(
    "https://zenodo.org/records/1188976/files/Audio_Speech_Actors_01-24.zip?download=1",
    "md5:bc696df654c87fed845eb13823edef8a",
)
# GitHub makes these archives on request, so they have no lasting checksum.
_ESC_10 = Remote("https://github.com/karolpiczak/ESC-10/archive/553c8f1743b9dba6b282e1323c3ca8fa76923448.zip")
_ESC_50 = Remote("https://github.com/karolpiczak/ESC-50/archive/33c8ce9eb2cf0b1c2f8bcf322eb349b6be34dbb6.zip")
_PICZAK = "Piczak (2015). ESC: Dataset for environmental sound classification."


def _practice(kind: str, recordings: int) -> Source:
    citation = "Synthesised by spectrolab; no citation needed."
    return Source(f"synthetic practice {kind}", "Free to use and pass on.", citation, recordings, "", {})


def _whisper(size: str, revision: str, sha256: str) -> Source:
    url = f"{HUGGING_FACE}/openai/whisper-{size}/resolve/{revision}/model.safetensors"
    return Source(
        title=f"Whisper {size}",
        terms="Apache 2.0, as published on Hugging Face.",
        citation="Radford et al. (2022). Robust speech recognition via large-scale weak supervision.",
        recordings=0,
        example="model.safetensors",
        files={"model.safetensors": (Remote(url, f"sha256:{sha256}"),)},
    )


SOURCES: dict[str, Source] = {
    "gtzan": Source(
        title="GTZAN",
        terms="No licence: excerpts of commercial recordings. Do not pass it on.",
        citation="Tzanetakis and Cook (2002). Musical genre classification of audio signals.",
        recordings=1000,
        example="genres/blues/blues.00000.wav",
        files={"gtzan": _GTZAN_MIRRORS},
    ),
    "gtzan-lists": Source(
        title="GTZAN's artist index and fault-filtered split",
        terms="Cite Sturm (2014).",
        citation="Sturm (2014). The state of the art ten years after a state of the art. "
        "Kereliuk, Sturm and Larsen (2015). Deep learning and music adversaries.",
        recordings=0,
        example="index.txt",
        files={name: (Remote(f"{_LISTS_URL}/{name}", f"sha256:{sha}"),) for name, sha in _LISTS.items()},
    ),
    "savee": Source(
        title="SAVEE",
        terms="Free for research after registration. Each person must register; do not pass it on.",
        citation="Haq and Jackson (2009). Speaker-dependent audio-visual emotion recognition.",
        recordings=480,
        example="AudioData/DC/a01.wav or ALL/DC_a01.wav",
        files={},
    ),
    "emodb": Source(
        title="EmoDB",
        terms="CC BY 4.0.",
        citation="Burkhardt et al. (2005). A database of German emotional speech.",
        recordings=535,
        example="wav/03a01Fa.wav",
        files={"emodb.zip": (_EMODB,)},
    ),
    "ravdess": Source(
        title="RAVDESS",
        terms="CC BY-NC-SA 4.0 (no commercial use).",
        citation="Livingstone and Russo (2018). "
        "The Ryerson Audio-Visual Database of Emotional Speech and Song (RAVDESS).",
        recordings=1440,
        example="Actor_01/03-01-01-01-01-01-01.wav",
        files={"ravdess.zip": (_RAVDESS,)},
    ),
    "esc10": Source(
        title="ESC-10",
        terms="CC BY 3.0. The clips are credited at github.com/karolpiczak/ESC-10.",
        citation=_PICZAK,
        recordings=400,
        example="001 - Dog bark/1-100032-A.ogg or audio/1-100032-A-0.wav",
        files={"esc10.zip": (_ESC_10, _ESC_50)},
    ),
    "esc50": Source(
        title="ESC-50",
        terms="CC BY-NC 3.0 (no commercial use). The clips are credited at github.com/karolpiczak/ESC-50.",
        citation=_PICZAK,
        recordings=2000,
        example="audio/1-100032-A-0.wav",
        files={"esc50.zip": (_ESC_50,)},
    ),
    "practice-speech": _practice("speech", 336),
    "practice-music": _practice("music", 120),
    "practice-sounds": _practice("sounds", 300),
    "whisper-tiny": _whisper(
        "tiny",
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    ),
    "whisper-base": _whisper(
        "base",
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "whisper-small": _whisper(
        "small",
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
}
