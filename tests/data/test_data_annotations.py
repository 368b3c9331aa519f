"""Long recordings whose labels have times: Audacity's, Raven's and a CSV's."""

import pytest

import data_download
from data_download import UserError

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\tAnnotation\n"
EXPECTED = [("night 1.wav#t=1.500,2.250", "owl"), ("night 1.wav#t=61.000,63.000", "red fox")]


def loaded(folder, files, dataset="", labels=None):
    for name, text in {"night 1.wav": "", **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.encode())
    table = data_download.load(folder / dataset, labels and folder / labels)
    return [(row.path.removeprefix(f"{folder}/"), row.label) for row in table.itertuples()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("night 1.txt", "1.500000\t2.250000\towl\n61.000000\t63.000000\tred fox\n"),
        (
            "Night 1_marks.TXT",
            "\ufeff1,5\t2,25\towl \r\n\\\t1\t9\r\n\r\n61\t63\tred fox\r\n7\t7\tx",
        ),
        (
            "night 1.Table.1.selections.txt",
            RAVEN + "1\tWaveform 1\t1\t1.5\t2.25\t0\t9\towl\n1\tSpectrogram 1\t1\t1.5\t2.25\t0\t9\towl\n"
            "2\tSpectrogram 1\t1\t61\t63\t0\t9\tred fox\n3\tSpectrogram 1\t1\t70\t71\t0\t9\t\n",
        ),
        ("night 1.txt", "1.5E+00\t2.25e0\towl\n61\t63\tred fox\n"),
        ("night 1.txt", "Start\tEnd\tLabel\n1.5\t2.25\towl\n61\t63\tred fox\n"),
        (
            "night 1.txt",
            "Begin Time (s)\tEnd Time (s)\tAnnotation\tClass\tSpecies Code\tLabel\n"
            "1.5\t2.25\tfaint\towl\tx\t\n61\t63\tgood\tred fox\ty\t\n",
        ),
        (
            "all.txt",
            "Begin Time (s)\tEnd Time (s)\tBegin Path\tFile Offset (s)\tSpecies\n"
            "901.5\t902.25\tC:\\a\\night 1.wav\t1.5\towl\n961\t963\tC:\\a\\night 1.wav\t61\tred fox\n",
        ),
    ],
)
@pytest.mark.parametrize("given", ["folder", "file", "labels"])
def test_label_files_give_excerpts(tmp_path, name, text, given):
    options = {"folder": {}, "file": {"dataset": name}, "labels": {"labels": name}}[given]
    assert loaded(tmp_path, {name: text}, **options) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "path,start,end,label\nnight 1.wav,1.5,2.25,owl\nnight 1.wav,61,63,red fox\n",
        "File;Start (s);End (s);Species\nnight 1;1,5;2,25;owl\nnight 1;1:01;0:01:03.0;red fox\n",
        "path,start,duration,label\nnight 1.wav,1.5,0.75,owl\nnight 1.wav,61,2,red fox\n",
        "path,start,end,duration,label\nnight 1.wav,1.5,2.25,600,owl\nnight 1.wav,61,63,600,red fox\n",
        "filename\tonset\toffset\tevent_label\nnight 1.wav\t1.5\t2.25\towl\nnight 1.wav\t61\t63\tred fox\n",
    ],
)
def test_a_csv_with_times_gives_excerpts(tmp_path, text):
    assert loaded(tmp_path, {"marks.csv": text}, "marks.csv") == EXPECTED


def test_times_that_say_where_a_clip_was_cut_from_are_not_used(tmp_path):
    text = "slice_file_name,start,end,class\nnight 1.wav,58.5,62.5,owl\n"
    assert loaded(tmp_path, {"meta.csv": text}, "meta.csv") == [("night 1.wav", "owl")]


def test_a_row_without_times_among_marks_is_refused(tmp_path):
    text = "path,start,end,label\nnight 1.wav,,,owl\nnight 1.wav,61,63,fox\n"
    with pytest.raises(UserError, match="line 2: it has no times"):
        loaded(tmp_path, {"marks.csv": text}, "marks.csv")


def test_a_mark_that_starts_before_the_recording_starts_with_it(tmp_path):
    assert loaded(tmp_path, {"night 1.txt": "-0.023\t2\towl"}) == [("night 1.wav#t=0.000,2.000", "owl")]


def test_the_only_label_file_is_named_if_it_cannot_be_read(tmp_path, capsys):
    with pytest.raises(UserError, match="no class folders"):
        loaded(tmp_path, {"night 1.txt": "1;2;owl"})
    assert "night 1.txt was not read" in capsys.readouterr().err


def test_a_label_file_that_cannot_be_read_is_named(tmp_path, capsys):
    loaded(tmp_path, {"night 1.txt": "1\t2\towl", "b.wav": "", "b.txt": "1 to 2: owl"})
    assert "b.txt was not read" in capsys.readouterr().err
    (tmp_path / "b.txt").write_text("1\t2\towl", encoding="utf-16")
    with pytest.raises(UserError, match=r"b\.txt is not UTF-8"):
        data_download.load(tmp_path)


def test_class_folders_stay_classes_beside_a_stray_label_file(tmp_path, capsys):
    files = {"owl/a.wav": "", "owl/b.wav": "", "fox/c.wav": "", "owl/a.txt": "1\t2\thoot\n"}
    assert [label for _, label in loaded(tmp_path, files)] == ["fox", "owl", "owl"]
    assert "--labels" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"night 2.txt": "1\t2\towl"}, "night 2.txt: cannot find its recording"),
        ({"night 1_2.txt": "1\t2\towl"}, "cannot find its recording"),
        ({"night 1.txt": "1\t2\towl", "night 1.flac": ""}, "could belong to"),
        ({"night 1.txt": "1\t2\towl\n5\t4\towl"}, "line 2: it ends at 4, before its start"),
        ({"night 1.txt": "1\t2\towl\nsoon\t4\towl"}, "line 2: 'soon' is not a time"),
        ({"night 1.txt": "1\t2\towl\n5\t6\tOwl"}, "differs only in case"),
        ({"night 1.txt": "1\t9000\towl"}, "limit is 3,600"),
        ({"night 1.txt": "Begin Time (s)\tEnd Time (s)\tNotes\n1\t2\towl"}, "no column of labels"),
        (
            {"x.txt": "Begin Time (s)\tEnd Time (s)\tBegin File\tLabel\n1\t2\tnight 1.wav\ta\n9\t10\tb\ta"},
            "needs the column File Offset",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        loaded(tmp_path, files)
