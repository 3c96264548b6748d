import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel

from lowlux import ConfigError
from lowlux.evaluate.action_labels import as_known, read_labelled, with_use
from lowlux.evaluate.actions import compare, score_actions, summed

NAMES = ["Sit/Sit_1_1.mp4", "Sit/Sit_1_2.mp4", "Stand/Stand_2_1.mp4"]
CLEAN = f"file,label\n{NAMES[0]},sit\n{NAMES[1]},sit\n{NAMES[2]},stand\n"


@pytest.fixture
def folder(tmp_path):
    for name in NAMES:
        (tmp_path / "clips" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "clips" / name).write_text("footage")
    return tmp_path / "clips"


def read(folder, text, encoding="utf-8", name="clips.csv", use="train"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode(encoding))
    return with_use(read_labelled(folder / name), use, folder / name)


def essence(clips):
    return [(clip.path.resolve(), clip.label, clip.group) for clip in clips]


def test_every_way_of_listing_gives_the_same_clips(folder):
    by_folder = read_labelled(folder)
    assert [clip.label for clip in by_folder] == ["sit", "sit", "stand"]
    assert by_folder[0].group == by_folder[1].group != by_folder[2].group
    spreadsheet = "My clips;\r\n\r\nFile;Label\r\n" + CLEAN.partition("\n")[2].replace("/", "\\")
    spreadsheet = spreadsheet.replace(",sit", "; Sit ").replace(",stand", ";STAND") + ";\r\n"
    arid = "0\t6\tSit/Sit_1_1.avi\n1\t6\tSit/Sit_1_2.avi\r\n\n2 7 Stand/Stand_2_1.avi"
    for clips in (
        read(folder, CLEAN),
        read(folder, CLEAN + f"{NAMES[0]},sit\n"),
        read(folder, spreadsheet, "utf-16"),
        read(folder, arid, name="../list_cvt/split_0/split0_train.txt"),
    ):
        assert essence(clips) == essence(by_folder)


def test_train_and_test_folders_or_a_split_column_are_uses_and_not_labels(folder):
    for name, use in zip(NAMES, ("Training", "test", "Training"), strict=True):
        (folder / "set" / use / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "set" / use / name).write_text("footage")
    rows = f"{NAMES[0]},sit,Training\n{NAMES[1]},sit,test\n{NAMES[2]},stand,train\n"
    by_folder = with_use(read_labelled(folder / "set"), "train", folder)
    for clips in by_folder, read(folder, "file,label,split\n" + rows):
        assert [(c.path.stem, c.label) for c in clips] == [
            ("Sit_1_1", "sit"),
            ("Stand_2_1", "stand"),
        ]
    (folder / "set/test").rename(folder / "set/eval")
    with pytest.raises(ConfigError, match="eval: is neither train nor test"):
        read_labelled(folder / "set")
    with pytest.raises(ConfigError, match="no possible file name"):
        read(folder, CLEAN + "a\0b.mp4,sit\n")


def test_use_picks_rows_and_a_subject_is_a_group(folder):
    rows = zip(NAMES, ("Train", "TEST", "train"), "AbA", strict=True)
    text = "file,label,use,subject\n" + "".join(f"{n},x,{use},{who}\n" for n, use, who in rows)
    assert [(c.name, c.group) for c in read(folder, text)] == [(NAMES[0], "a"), (NAMES[2], "a")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "gone.mp4,sit\nlost.mp4,sit\n", r"(?s)gone\.mp4: no such.*lost\.mp4: no such"),
        (CLEAN + "a.mp4,\n", "line 5: label is empty"),
        (CLEAN + "a.mp4,#N/A\n", "line 5: label is '#N/A'"),
        (CLEAN + f"{NAMES[0]},stand\n", "listed twice"),
        (f"file,label,use\n{NAMES[0]},a,train\n{NAMES[0]},a,test\n", "listed twice"),
        (f"file,label,use\n{NAMES[0]},sit,trian\n", "line 2: use is 'trian'"),
        (f"file,label,use\n{NAMES[0]},sit,test\n", "no row has 'train'"),
        ("0\t6\tSit/Sit_1_1.avi\n1\t12\tSit/Sit_1_2.avi\n", "line 2: unknown label 12"),
        ("0\t6\tJump/Jump_1_1.avi\n", "--clips"),
    ],
)
def test_what_is_wrong_is_named(folder, text, words):
    with pytest.raises(ConfigError, match=words):
        read(folder, text)


@given(st.text("01 \t\r\n,/.aviflebS_", max_size=40))
def test_any_list_is_read_or_refused(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "list.txt"
    path.write_text("0\t6\tSit/a.avi\n" + text)
    try:
        clips = read_labelled(path, path.parent)
    except ConfigError as error:
        assert "list.txt" in str(error)
    else:
        assert clips[0].label == "sit"


def test_labels_are_matched_to_a_models_actions(folder):
    clips = read(folder, CLEAN)
    assert as_known(clips, ["sit", "stand_up"])[2].label == "stand_up"
    assert as_known(clips, ["sit", "stand"])[2].label == "stand"
    with pytest.raises(ConfigError, match=r"Sit_1_1\.mp4: unknown label 'sit'"):
        as_known(clips, ["stand"])


def test_scores():
    score = score_actions(list("aaaabb"), ["a", "a", "a", "b", "b", None])
    assert (score.top1, score.macro_f1) == pytest.approx((400 / 6, 50 * (6 / 7 + 1 / 2)), abs=0.01)
    assert score.confusion["b"] == {"a": 0, "b": 1, "(nobody)": 1}
    both = summed([score, score_actions(["a", "b"], ["c", "b"])])
    assert both["a"] == {"a": 3, "b": 1, "(nobody)": 0, "c": 1}


def test_variants_are_paired_by_seed_and_corrected_for_their_number():
    first, second = {"0": 80, "1": 85, "2": 91}, {"2": 88, "1": 83, "0": 76, "9": 0}
    tests = compare({"a": first, "b": second, "c": first, "single": {"0": 50}})
    assert [(test.first, test.second) for test in tests] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert tests[0].difference == 3
    assert tests[0].corrected_p == pytest.approx(3 * ttest_rel([80, 85, 91], [76, 83, 88]).pvalue)
    assert tests[1].corrected_p is None
