"""The file names of ESC-10 and ESC-50 (Piczak 2015), in their present layout and their first one."""

import re
from pathlib import Path

# In the order of their numbers, ten to a family.
ESC_50 = """
dog rooster pig cow frog cat hen insects sheep crow
rain sea_waves crackling_fire crickets chirping_birds water_drops wind pouring_water toilet_flush thunderstorm
crying_baby sneezing clapping breathing coughing footsteps laughing brushing_teeth snoring drinking_sipping
door_wood_knock mouse_click keyboard_typing door_wood_creaks can_opening
    washing_machine vacuum_cleaner clock_alarm clock_tick glass_breaking
helicopter chainsaw siren car_horn engine train church_bells airplane fireworks hand_saw
""".split()  # noqa: SIM905
ESC_10 = [ESC_50[number] for number in (0, 10, 11, 20, 38, 21, 40, 41, 1, 12)]  # its folders 001 to 010

_FOLDERS = {
    **{label: label for label in ESC_50},
    **{f"{number + 1:03}": label for number, label in enumerate(ESC_10)},
    **{f"{number // 10 + 1}{number % 10 + 1:02}": label for number, label in enumerate(ESC_50)},
}


def esc50(file: Path) -> dict[str, str] | None:
    """`1-100032-A-0.wav` is fold, source, take and class. `101 - Dog/1-100032-A.ogg` is the same."""
    match = re.fullmatch(r"(([1-5])-\d+-[A-Z])(?:-([1-4]?\d))?", file.stem)
    if not match:
        return None
    label = ESC_50[int(match[3])] if match[3] else _FOLDERS.get(file.parent.name.split(" - ")[0])
    if not label:
        return None
    return {"id": f"{match[1]}-{ESC_50.index(label)}", "label": label, **in_fold(match[2])}


def esc10(file: Path) -> dict[str, str] | None:
    row = esc50(file)
    return row if row and row["label"] in ESC_10 else None


def in_fold(number: str) -> dict[str, str]:
    """The fold is also the group, so that the grouped protocol tests on the published folds."""
    return {"group": f"fold {number}", "fold": number}
