"""Loads cutline's outputs with the real `datasets` and `pycocotools`, and reads them back with `cutline score`.

Usage, after `npm run build`: python bench/check_formats.py
"""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

os.environ["HF_HUB_OFFLINE"] = "1"

import datasets
from PIL import Image
from pycocotools.coco import COCO

ROOT = Path(__file__).resolve().parent.parent
PHOTOS = {"cat.jpg": "a.v2 é.jpg", "coffee.jpg": "sub/000000000042.jpg", "rocket.jpg": "rocket.jpg"}


def cutline(folder, *args, code=0):
    done = subprocess.run(["node", ROOT / "dist/cli/main.js", *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout


def caption(folder, *args, code=0):
    cutline(folder, "caption", "--model", "compact", "--threads", "1", *args, code=code)


def check_hugging_face(folder):
    """A failed row, a repeated image, a column of mixed types and columns that `datasets` gives a meaning to."""
    names = list(PHOTOS.values())
    rows = [
        {"file": f"photos/{names[0]}", "words": 8, "sku": 7, "mask_file_name": "none.png"},
        {"file": "photos/broken.jpg"},
        {"file": f"photos/{names[1]}", "words": "6-9", "sku": "x7", "caption": "old"},
        {"file": f"photos/{names[1]}", "mention": ["cup"]},
        {"file": f"photos/{names[2]}"},
    ]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    command = ["--manifest", "rows.jsonl", "--out", "photos/metadata.jsonl", "--format", "hf"]
    caption(folder, *command, "--limit", "1")
    caption(folder, *command, code=1)
    loaded = datasets.load_dataset("imagefolder", data_dir=str(folder / "photos"), cache_dir=str(folder / "cache"))
    sizes = [Image.open(folder / row["file"]).size for row in rows if "broken" not in row["file"]]
    assert [row["image"].size for row in loaded["train"]] == sizes
    assert len(loaded["train"][0]["text"].split()) == 8
    print(f"datasets {datasets.__version__} loaded {loaded['train'].num_rows} rows: {loaded['train'].column_names}")


def check_coco(folder):
    files = [*PHOTOS.values(), "broken.jpg"]
    truth = {
        "info": {},
        "images": [{"id": 40 + i, "file_name": name} for i, name in enumerate(files)],
        "annotations": [{"id": i, "image_id": 40 + i, "caption": "A cat by a cup."} for i in range(len(files))],
    }
    (folder / "truth.json").write_text(json.dumps(truth))
    command = ["truth.json", "--images", "photos", "--out", "results.json", "--format", "coco", "--template", "é {text}"]
    caption(folder, *command, "--limit", "1")
    caption(folder, *command, code=1)
    results = COCO(str(folder / "truth.json")).loadRes(str(folder / "results.json"))
    assert sorted(results.getImgIds()) == [40, 41, 42]
    assert all(each["caption"].startswith("é ") for each in results.anns.values())
    print(f"pycocotools loaded {len(results.anns)} results")


def check_score(folder):
    caption(folder, "truth.json", "--images", "photos", "--out", "results.csv", code=1)
    for candidates in ["results.json", "results.csv", "photos/metadata.jsonl"]:
        scores = json.loads(cutline(folder, "score", candidates, "--references", "truth.json", "--json"))["scores"]
        assert scores["rougeL"] > 0
        print(f"cutline score read {candidates}")


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    (scratch / "photos/sub").mkdir(parents=True)
    for sample, photo in PHOTOS.items():
        shutil.copy(ROOT / "samples" / sample, scratch / "photos" / photo)
    (scratch / "photos/broken.jpg").write_text("not a photo")
    check_hugging_face(scratch)
    check_coco(scratch)
    check_score(scratch)
