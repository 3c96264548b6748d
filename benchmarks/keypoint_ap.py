"""Keypoint AP of `lowlux pose --json` output, or of the peer's.

lowlux pose --json --min-score 0.001 IMAGES/* | python benchmarks/keypoint_ap.py LABELS.json
"""

import contextlib
import json
import sys
from pathlib import Path

from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval


def keypoint_ap(labels, records):
    with contextlib.redirect_stdout(None):
        truth = COCO(labels)
        ids = {image["file_name"]: id for id, image in truth.imgs.items()}
        results = [
            {"image_id": ids[Path(record["source"]).name], "category_id": 1}
            | {key: record[key] for key in ("score", "keypoints")}
            for record in records
        ]
        evaluation = COCOeval(truth, truth.loadRes(results), "keypoints")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    return 100 * evaluation.stats[0]


if __name__ == "__main__":
    print(f"keypoint AP: {keypoint_ap(sys.argv[1], map(json.loads, sys.stdin)):.1f}")
