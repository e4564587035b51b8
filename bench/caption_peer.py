"""Captions each line's photos, as one batch, with Python transformers at its fastest: float32, one tile, greedy."""
import json
import resource
import sys

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

REPO, REVISION = sys.argv[1:]
QUESTION = "Write a caption for this image in one short sentence."

processor = AutoProcessor.from_pretrained(REPO, revision=REVISION, do_image_splitting=False, size={"longest_edge": 512})
model = AutoModelForImageTextToText.from_pretrained(REPO, revision=REVISION, dtype=torch.float32)
chat = [{"role": "user", "content": [{"type": "image"}, {"type": "text", "text": QUESTION}]}]
prompt = processor.apply_chat_template(chat, add_generation_prompt=True)

for line in sys.stdin:
    images = [[Image.open(file).convert("RGB")] for file in json.loads(line)["files"]]
    inputs = processor(text=[prompt] * len(images), images=images, return_tensors="pt")
    with torch.inference_mode():
        tokens = model.generate(**inputs, max_new_tokens=30, do_sample=False)[0, inputs.input_ids.shape[1] :]
    text = processor.decode(tokens, skip_special_tokens=True).strip()
    print(json.dumps({"text": text, "peakKilobytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}), flush=True)
