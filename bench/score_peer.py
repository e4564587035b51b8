"""Scores each corpus on stdin with pycocoevalcap, and times it from raw captions to scores."""
import json
import sys
import time

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

for line in sys.stdin:
    rows = json.loads(line)  # each is a candidate, then its references
    candidates = {i: [{"caption": row[0]}] for i, row in enumerate(rows)}
    references = {i: [{"caption": text} for text in row[1:]] for i, row in enumerate(rows)}
    start = time.perf_counter()
    captions = PTBTokenizer().tokenize(references), PTBTokenizer().tokenize(candidates)
    results = [*zip(*Bleu().compute_score(*captions, verbose=0)), Rouge().compute_score(*captions), Cider().compute_score(*captions)]
    seconds = time.perf_counter() - start
    scores = [{"corpus": corpus, "perImage": list(each)} for corpus, each in results]
    print(json.dumps({"seconds": seconds, "scores": scores}), flush=True)
