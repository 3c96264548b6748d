"""The shipped model's recipe, on a sliver of its data."""

import csv
import json

import numpy as np
import pytest
from support.actors import actor, trail_of

from lowlux.action.recogniser import SHIPPED, Recogniser
from lowlux.cli.train import recogniser
from lowlux.core.actions import ACTIONS

pytest.importorskip("torch", reason="needs the train extra")

from lowlux.train.actions import shipped


def table(source, target, keeps):
    """Those rows of a table, with their files found from anywhere."""
    with source.open() as lines, target.open("w") as file:
        rows = csv.DictReader(lines)
        writer = csv.DictWriter(file, rows.fieldnames)
        writer.writeheader()
        writer.writerows(row | {"file": source.parent / row["file"]} for row in rows if keeps(row))
    return target


@pytest.mark.usefixtures("blazepose")
def test_it_goes_on_from_a_model_and_writes_one_that_still_knows_a_fall(
    data, tmp_path, monkeypatch
):
    monkeypatch.setenv("LOWLUX_CACHE", str(tmp_path / "cache"))
    for name, few in {"EPOCHS": 2, "VALIDATION_WINDOWS": 20, "TESTED_WINDOWS": 40}.items():
        monkeypatch.setattr(shipped, name, few)
    subjects = "accad_male1", "hdm05_tr"  # one to train on, and one that is held out
    table(data / "mocap/takes.csv", tmp_path / "takes.csv", lambda row: row["subject"] in subjects)
    falls, actions = (
        table(data / name / "clips.csv", tmp_path / name, lambda row: part in row["file"])  # noqa: B023
        for name, part in (("falls", "s02-fall-forward"), ("arid", "jump_11_1."))
    )
    out = tmp_path / "model"
    recogniser(tmp_path, falls, actions, out, scale=0.004, credit="the test's", start_from=SHIPPED)

    assert len(json.loads((out / "training.json").read_text())) == 2
    card = (out / "README.md").read_text()
    assert "--scale 0.004 --start-from" in card and "the test's" in card
    window = trail_of(actor((0, "stand"), (2, "stand"), (2.7, "lie")), np.arange(40) / 10).window(
        3.8
    )
    trained = Recogniser(out)
    assert (trained.actions, trained.read(window).action) == (ACTIONS, "fall")
    assert not np.allclose(trained.run(window)[0], Recogniser().run(window)[0], atol=1e-3)
