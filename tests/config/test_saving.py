import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lowlux import ConfigError, Zone, load_config
from lowlux.config import saving

BED = "{kind: rest, points: [[0, 0], [1, 0], [1, 1]]}"
BLOCK = f"""\
# The site
Cameras:
    küche:   # by the door
        password: ${{PASSWORD}}
        Zones:
            bed: {BED}  # hers
            # drawn in May
            bay:
                kind: restricted
                points:
                    - [0, 0]  # the corner
                    - [1, 0]
                    - [1, 1]
        # keep this upright
        rotate: 090
    # the other one
    on: {{password: 007, aspect: 16:9}}
"""
CONFIGS = [
    BLOCK,
    BLOCK.replace("\n", "\r\n"),
    "cameras:\n  küche:  # nothing yet\n  other:\n",
    "cameras:\n  küche:\n    zones:\n    rotate: 90 # last",
    "cameras:\n  küche:\n    url: >\n      a.mp4\n  other:",
    "cameras: {küche: {}, other: {}}  # flow",
    "cameras: {küche: , other: }",
    "cameras: {other: {url: rtsp://h/🙂?c=1}, küche: {}}\t# after a tab",
    f"cameras: {{küche: {{zones: {{bed: {BED}, # first\n bay: {BED}}}, rotate: 90}}}}",
    f"cameras:\n  other: &shared\n    zones: {{bed: {BED}}}\n  küche:\n    <<: *shared # alike\n",
    f"cameras:\n  other:\n    zones: &shared {{bed: {BED}}}\n  küche:\n    zones: *shared\n",
]
names = st.sampled_from(["bed", "bay", "Bed", "null", "<<", "=1+1", "a/#: \"b'", "🙂\n"])
zones = st.builds(
    Zone,
    kind=st.sampled_from(["rest", "restricted"]),
    points=st.sampled_from([[(0, 0), (1, 0), (1, 1)], [(1e-05, 0.5), (1, 0), (0.5, 1)]]),
)


def save_zones(path, camera, zones):
    saving.save_zones(path, camera, load_config(path).camera(camera).zones, zones)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("site") / "site.yaml"


@pytest.mark.parametrize("text", CONFIGS, ids=range(len(CONFIGS)))
@settings(max_examples=20)
@given(st.lists(st.dictionaries(names, zones, max_size=3), min_size=1, max_size=2))
def test_any_zones_are_saved_and_no_comment_is_lost(path, text, rounds):
    path.write_bytes(text.encode())
    for drawn in rounds:
        save_zones(path, "küche", drawn)
        assert load_config(path).camera("küche").zones == drawn
    saved = path.read_bytes().decode()
    assert all(comment in saved for comment in re.findall(r"# [\w ]+", text))


def test_only_what_changed_is_rewritten_and_the_file_stays_private(tmp_path):
    path, link = tmp_path / "site.yaml", tmp_path / "link.yaml"
    path.write_text(BLOCK)
    path.chmod(0o600)
    link.symlink_to(path)
    drawn = dict(load_config(path).camera("küche").zones)
    drawn["bed"] = drawn["bed"].model_copy(update={"kind": "exit"})
    save_zones(link, "küche", drawn)
    assert path.read_text() == BLOCK.replace("kind: rest,", "kind: exit,")
    assert path.stat().st_mode & 0o777 == 0o600


def test_zones_that_another_camera_borrows_are_not_changed_behind_its_back(path):
    path.write_text(CONFIGS[-1])
    with pytest.raises(ConfigError, match="shared through an anchor"):
        save_zones(path, "other", {})
    assert path.read_text() == CONFIGS[-1]


def test_neither_an_edit_by_hand_nor_a_variable_is_overwritten(path, monkeypatch):
    monkeypatch.setenv("KIND", "rest")
    path.write_text(text := BLOCK.replace("kind: rest,", 'kind: "${KIND}",'))
    with pytest.raises(ConfigError, match="were edited there"):
        saving.save_zones(path, "küche", {}, {})
    with pytest.raises(ConfigError, match="would be lost"):
        save_zones(path, "küche", {})
    assert path.read_text() == text
