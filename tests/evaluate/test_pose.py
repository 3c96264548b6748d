import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.actors import standing_skeleton
from support.command import lowlux, records
from support.scenes import at_night

from lowlux import ConfigError, Poses
from lowlux.evaluate.keypoint_labels import read_labels
from lowlux.evaluate.pose import find_poses, score_poses
from lowlux.video.still import read_still, write_still

PEOPLE = [standing_skeleton(200), standing_skeleton(600)]


def write_labels(folder, *, exlpose=False, name="labels.json", image="a.png", **changes):
    def annotation(id, joints):
        labelled = np.column_stack([joints[:, :2], np.full(17, 2)])
        ordered = np.vstack([labelled[5:], [[0, 0, 2]] * 2]) if exlpose else labelled
        box = [joints[0, 0] - 30, 300, 60, 200]
        return {
            "id": id,
            "image_id": 7,
            "bbox": box,
            "keypoints": ordered.ravel().tolist(),
        } | changes

    document = {
        "images": [{"id": 7, "file_name": image}],
        "annotations": [annotation(*numbered) for numbered in enumerate(PEOPLE)],
    }
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(document))
    return folder / name


def score(labels, skeletons):
    (image,) = read_labels(labels, labels.parent)
    count = len(skeletons)
    poses = Poses(np.zeros((count, 4)), np.full(count, 0.9), np.reshape(skeletons, (count, 17, 3)))
    return score_poses({image: poses})


@pytest.mark.parametrize(("exlpose", "joints"), [(False, 17), (True, 12)])
def test_exact_poses_score_full_marks_also_with_an_id_of_zero(tmp_path, exlpose, joints):
    result = score(write_labels(tmp_path, exlpose=exlpose), PEOPLE[::-1])
    assert (result.people, result.joints, result.ap, result.pck) == (2, joints, 100, 100)


def test_someone_who_is_missed_counts_against_both_figures(tmp_path):
    labels = write_labels(tmp_path)
    one, nobody = score(labels, PEOPLE[:1]), score(labels, [])
    assert (one.ap, one.pck, nobody.ap, nobody.pck) == (pytest.approx(50, abs=1), 50, 0, 0)


@given(st.floats(0, 30))
def test_a_keypoint_is_correct_within_a_fifth_of_the_torso_s_diagonal(tmp_path_factory, miss):
    labels = write_labels(tmp_path_factory.mktemp("labels"))
    result = score(labels, [joints + np.array([miss, 0, 0]) for joints in PEOPLE])
    assert result.pck == 100 * (miss <= 0.2 * np.hypot(60, 12))


def test_exlpose_s_layout_is_found_and_its_daylight_trap_is_named(tmp_path, caplog):
    write_still(tmp_path / "bright/a.png", np.zeros((4, 4, 3), np.uint8))
    name = "Annotations/ExLPose_test_LL-Hard.json"
    (image,) = read_labels(write_labels(tmp_path, exlpose=True, name=name, image="bright/a.png"))
    assert image.path.samefile(tmp_path / "bright/a.png")
    assert "daylight" in caplog.text


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"keypoints": [1, 2, 3]}, "3 keypoint numbers"),
        ({"keypoints": []}, "none of its images has keypoints"),
        ({"bbox": "wide"}, r"annotations\.0\.bbox"),
        ({}, "--images"),
    ],
)
def test_bad_labels_are_explained(tmp_path, changes, words):
    with pytest.raises(ConfigError, match=words):
        read_labels(write_labels(tmp_path, **changes))


@pytest.mark.parametrize("text", ["[]", "{", "[" * 100_000], ids=["list", "cut", "deep"])
def test_other_json_is_refused(tmp_path, text):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(ConfigError, match="not COCO or ExLPose labels"):
        read_labels(tmp_path / "a.json")


@pytest.fixture
def photos(data, tmp_path):
    document = json.loads((data / "coco/train.json").read_text())
    document["images"] = document["images"][:8]
    (tmp_path / "few.json").write_text(json.dumps(document))
    return read_labels(tmp_path / "few.json", data / "coco/train")


def test_pictures_that_were_shrunk_are_scored_in_the_labels_pixels(yolo, photos, tmp_path):
    for photo in photos:
        write_still(tmp_path / "few" / f"{photo.path.stem}.png", read_still(photo.path)[::2, ::2])
    images = read_labels(tmp_path / "few.json")
    assert score_poses({image: find_poses(yolo, image, frozenset()) for image in images}).pck > 55


@pytest.mark.usefixtures("yolo")
def test_the_command_shows_what_the_light_stage_gains(photos, tmp_path):
    for photo in photos[1:]:
        (dark,) = at_night([read_still(photo.path)], electrons=3)
        write_still(tmp_path / "few" / f"{photo.path.stem}.png", dark)
    without, default = (
        records(lowlux("evaluate", "pose", tmp_path / "few.json", "--json", *more, status=1))[0]
        for more in (["--light", "none"], [])
    )
    assert (default["images"], default["unreadable"]) == (7, [photos[0].path.name])
    assert default["pck"] > without["pck"] + 10
