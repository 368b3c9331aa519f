"""What each lesson's text says of its own figures: one expression in its variables is above another."""

import math
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Claim:
    text: str
    higher: str
    lower: str
    by: float = 0
    # "real": the lesson says that it needs real audio. "quick": practice audio shows it even in the tests.
    # "whisper": it needs real audio, and cannot be measured without the encoder.
    holds: Literal["real", "whisper", "both", "quick"] = "both"

    def measure(self, variables: dict[str, Any]) -> tuple[float, float]:
        if self.holds == "whisper" and not variables["encoder"]:
            return math.nan, math.nan
        return float(eval(self.higher, variables)), float(eval(self.lower, variables))


def mean(table: str, column: str, **where: object) -> str:
    """The expression for a column's mean over some rows."""
    rows = " & ".join(f"({table}[{name!r}] == {value})" for name, value in where.items())
    return f"{table}[{rows}][{column!r}].mean()"


def search(table: str, size: str, **where: str) -> str:
    return mean(table, "val_accuracy", batch_size=f"{size}(profile.batch_sizes)", **where)


def scaled(name: str, counted: str = "per window") -> str:
    return mean("scores", counted, scaling=repr(name))


def last_epoch(column: str, **where: str) -> str:
    return mean("curves", column, epoch="curves.groupby('seed').epoch.transform('max')", **where)


def rival(name: str) -> str:
    return mean("rivals", "accuracy", method=repr(name))


def heard(snippets: int) -> str:
    return f"listening[listening['snippets heard'] == {snippets}].groupby('rule').accuracy.mean()"


def answer(recipe: str, protocol: str) -> str:
    return mean("answers", "right", recipe=repr(recipe), protocol=repr(protocol))


def finalist(name: str) -> str:
    return f"right[{name!r}].mean()"


def in_noise(trained_on: str, snr: int) -> str:
    return mean("in_noise", "accuracy", **{"trained on": repr(trained_on), "SNR (dB)": snr})


def adapted(method: str) -> str:
    return f"results[results.per_class <= 4][{method!r}].mean()"


LOG, MIN_MAX = repr("log"), repr("min-max")
BY_NAME = "ablation.groupby('name').accuracy.mean()"
TONE_IN_BOTH, TONE_GONE = "scores['tone in training and test']", "scores['tone in training only']"
NO_TONE, FILTERED = "scores['no tone anywhere']", "scores['filtered, tone in training only']"
CLAIMS = {
    "00": [
        Claim(
            "fast beats the majority class", "[*scores.values()][0]", "[*scores.values()][1]", 0.15, "quick"
        )
    ],
    "02": [
        Claim(
            "Without a filter, the tone goes on past the Nyquist frequency",
            "lowered['every third sample'][-7000:].std()",
            "lowered['librosa.resample'][-7000:].std()",
            0.5,
            "quick",
        ),
        Claim(
            "MFCCs smooth the harmonics away (dB between low bands)",
            "np.abs(np.diff(mel_level[:30], axis=0)).mean()",
            "np.abs(np.diff(smooth_level[:30], axis=0)).mean()",
            holds="quick",
        ),
    ],
    "03": [
        Claim(
            "Min-max leaves pixels near zero, and log does not",
            "np.mean(pixels['min-max'] < 0.02)",
            "np.mean(pixels['log'] < 0.02)",
            0.6,
            "quick",
        ),
        Claim("A rescaled z-score is min-max", "1e-5", "gap", holds="quick"),
    ],
    "04": [
        Claim(
            "A good rate lowers the loss more than a small one",
            "descend(0.003)[1][-1]",
            "losses[-1]",
            0.1,
            "quick",
        ),
        Claim("A rate of 10 raises it", "max(descend(10)[1])", "losses[0]", 1, "quick"),
        Claim("Keras finds the same weights", "1e-4", "difference", holds="quick"),
        Claim(
            "Stale statistics hide the learning",
            "fresh.val_accuracy.mean()",
            "stale.val_accuracy.mean()",
            0.03,
        ),
        Claim(
            "Min-max stays near the majority class",
            "majority + 0.06",
            mean("by_epochs", "val_accuracy", scaling=MIN_MAX),
            holds="real",
        ),
        Claim(
            "On log input every size learns",
            "on_log.groupby('batch_size').val_accuracy.mean().min()",
            "majority",
            0.03,
        ),
        Claim("At equal epochs the smallest batch leads", search("on_log", "min"), search("on_log", "max")),
        Claim("At equal steps the largest leads", search("by_steps", "max"), search("by_steps", "min")),
    ],
    "05": [
        Claim("Log beats min-max by ten points", scaled("log"), scaled("min-max"), 0.1, "real"),
        Claim("Log beats the z-score by ten points", scaled("log"), scaled("z-score"), 0.1, "real"),
        Claim(
            "With log, it overfits",
            last_epoch("accuracy", scaling=LOG),
            last_epoch("val_accuracy", scaling=LOG),
            0.05,
        ),
        Claim("Recordings beat windows", scaled("log", "per recording"), scaled("log"), 0.05, "real"),
    ],
    "06": [
        Claim("Shuffled snippets leak", "shuffled.mean()", "by_track.mean()", 0.05, "quick"),
        Claim("The leaky scores agree better", "by_track.std()", "shuffled.std()", holds="quick"),
    ],
    "07": [
        Claim("Early stopping fires (epochs)", "50", "len(watched)"),
        Claim("The rate is cut", "watched.learning_rate.max()", "watched.learning_rate.min()", holds="quick"),
        Claim(
            "Recall starts below precision",
            mean("curves", "precision", epoch=1),
            mean("curves", "recall", epoch=1),
            0.1,
            "quick",
        ),
        Claim("Training ends above validation", last_epoch("recall"), last_epoch("val_recall"), 0.05, "real"),
    ],
    "08": [
        Claim("The vote beats one snippet", rival("soft vote"), rival("one snippet"), holds="quick"),
        Claim(
            "One snippet beats the 30 s model",
            rival("one snippet"),
            rival("30 s of mel bands"),
            holds="quick",
        ),
        Claim("MFCCs do not reach the vote", rival("soft vote"), rival("30 s of MFCCs"), holds="quick"),
        Claim(
            "A whole track beats its first snippet",
            f"{heard(28)}['soft']",
            f"{heard(1)}['soft']",
            holds="real",
        ),
        Claim(
            "Half of the track gives most of that gain",
            f"{heard(13)}.mean()",
            f"({heard(1)}.mean() + {heard(28)}.mean()) / 2",
            holds="real",
        ),
        Claim("The rules are within five points", "0.05", f"np.ptp({heard(28)})"),
        Claim(
            "Padding ruins the 30 s model",
            "np.mean([*jingles.values()][0])",
            "np.mean([*jingles.values()][1])",
            0.25,
        ),
    ],
    "09": [
        Claim(
            "Shuffled snippets flatter",
            "by_protocol['snippets shuffled'].mean()",
            "by_protocol['new recording'].mean()",
            holds="quick",
        ),
        Claim(
            "Shared speakers flatter",
            "by_protocol['new recording'].mean()",
            "by_protocol['new speaker'].mean()",
            0.1,
            "quick",
        ),
        Claim("Shared artists flatter", "on_music['kfold'].accuracy", "on_music['grouped'].accuracy"),
        Claim("Choosing features first finds a pattern in noise", "too_good", "0.5", 0.25, "quick"),
        Claim("Whisper's interval passes the record", "results[1].interval[0]", "0.786", holds="whisper"),
        Claim(
            "It falls on new sentences",
            answer("whisper", "grouped"),
            answer("whisper", "strict"),
            0.25,
            "whisper",
        ),
        Claim(
            "Its last layer reads the words",
            "trials['grouped'].val_accuracy.iloc[-1]",
            "trials['strict'].val_accuracy.iloc[-1]",
            0.25,
            "whisper",
        ),
    ],
    "10": [
        Claim(
            "Every candidate beats the baseline",
            f"{BY_NAME}.drop('MFCC baseline').min()",
            f"{BY_NAME}['MFCC baseline']",
            0.03,
            "real",
        ),
        Claim(
            "Ours beats mini-Xception", "ours.mean()", finalist("speech article: mini-Xception"), 0.05, "real"
        ),
        Claim("Ours beats the CRNN", "ours.mean()", finalist("genre article: CRNN"), 0.05, "real"),
        Claim(
            "The baseline beats both",
            finalist("MFCC baseline"),
            "max(right[name].mean() for name in right if 'article' in name)",
            holds="real",
        ),
    ],
    "12": [
        Claim("The template beats the majority class", "accuracy", "majority", 0.4),
        Claim(
            "A fresh process agrees",
            "1e-4",
            "(answers['probability'] - answers['probability here']).abs().max()",
            holds="quick",
        ),
    ],
    "13": [
        Claim("The tone raises the recall", TONE_IN_BOTH, NO_TONE, 0.1),
        Claim("Without it, the fooled model fails", NO_TONE, TONE_GONE, 0.1),
        Claim("The peak is at the tone (Hz away)", "500", "np.abs(centres[suspects] - 7800).min()"),
        Claim("No other strip comes near it", "suspicion.max()", "3 * np.unique(suspicion)[-2]"),
        Claim("Filtering repairs it", FILTERED, TONE_GONE, 0.1),
    ],
    "14": [
        Claim(
            "Pretraining improves the probe",
            "probed['pretrained network'].mean()",
            "probed['untrained network'].mean()",
            holds="real",
        ),
        Claim(
            "With 1 or 4 examples, fine-tuning beats plain scratch",
            adapted("fine-tuned"),
            adapted("from scratch"),
            holds="real",
        ),
        Claim(
            "With 16 they are within seven points",
            "0.07",
            "abs(results[results.per_class == 16].eval('`fine-tuned` - `from scratch`').mean())",
            holds="real",
        ),
        Claim(
            "Fine-tuning is not behind the frozen network",
            "results['fine-tuned'].mean()",
            "results['frozen'].mean()",
            holds="real",
        ),
        Claim(
            "Augmentation gains about as much",
            adapted("from scratch, augmented"),
            adapted("fine-tuned"),
            -0.06,
            "real",
        ),
        Claim(
            "Whisper does best",
            "results['whisper-small, frozen'].mean()",
            "results[['from scratch', 'from scratch, augmented', 'frozen', 'fine-tuned']].mean().max()",
            holds="whisper",
        ),
    ],
    "15": [
        Claim("Noisy copies help at 0 dB", in_noise("noisy copies too", 0), in_noise("clean windows", 0)),
        Claim(
            "Noisy copies help at 10 dB",
            in_noise("noisy copies too", 10),
            in_noise("clean windows", 10),
            0.1,
            "real",
        ),
        Claim(
            "Both fail in the end", in_noise("noisy copies too", 30), in_noise("noisy copies too", -10), 0.2
        ),
        Claim(
            "Some unknown windows get over 90%",
            "(signs['1 - highest probability'][unknown] < 0.1).mean()",
            "0.1",
        ),
        Claim(
            "The distance beats guessing",
            "roc_auc_score(unknown, signs['distance from the predicted class'])",
            "0.5",
        ),
        Claim(
            "A high threshold has the precision",
            "curve.precision[0.9999]",
            "curve.precision[0.1]",
            0.1,
            "quick",
        ),
        Claim("The highest misses events", "curve.recall.max()", "curve.recall[0.99999]", 0.05),
    ],
}
