"""How many lasting decisions are found in the labelled prompts, and how many other prompts are taken for one."""

import argparse
import json
import math
import random
from collections import Counter
from pathlib import Path
from statistics import mean

from common import DATA, TUNING_SETS, recall_set
from lstack.history import statements

EPOCHS, RATE, DECAY, SMALLEST = 30, 0.15, 0.004, 0.04


def fit():
    """Logistic regression by seeded gradient descent. The recall sets' prompts add everyday non-decisions."""
    lines = (line.split("\t", 1) for line in (DATA / "decisions-training.tsv").read_text(encoding="utf-8").splitlines())
    rows = [(statements.features(text), label != "none") for label, text in lines]
    everyday = (case["prompt"] for name in TUNING_SETS[1:] for case in recall_set(name)["prompts"])
    rows += [(statements.features(one), False) for text in everyday for one in statements.sentences_of(text)]
    counts = Counter(feature for features, _ in rows for feature in features)
    rows = [(sorted(one for one in features if counts[one] > 1), label) for features, label in rows]
    weights, shuffle = Counter(), random.Random(1).shuffle
    for epoch in range(EPOCHS):
        shuffle(rows)
        for features, label in rows:
            error = label - 1 / (1 + math.exp(-sum(weights[one] for one in features)))
            for one in features:
                weights[one] += RATE / (1 + epoch / 4) * (error - 100 * DECAY * weights[one] / counts[one])
    kept = (f"{name}\t{weight:.2f}\n" for name, weight in sorted(weights.items()) if abs(weight) >= SMALLEST)
    Path(statements.WEIGHTS).write_text("".join(kept), encoding="utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="first fit the weights anew")
    if parser.parse_args().fit:
        fit()
    for name in ("tuning", "heldout"):
        rows = [
            json.loads(line) for line in (DATA / f"decisions-{name}.jsonl").read_text(encoding="utf-8").splitlines()
        ]
        found, mistaken = (
            [bool(statements.stated(row["prompt"])) for row in rows if row["decision"] == label]
            for label in (True, False)
        )
        print(f"{name:8} found {mean(found):.1%} of {len(found)}, mistaken {mean(mistaken):.1%} of {len(mistaken)}")


if __name__ == "__main__":
    main()
