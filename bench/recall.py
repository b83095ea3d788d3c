"""What the prompt hook injects on the labelled sets: the right note, or nothing."""

import argparse
import random
from statistics import mean

from common import HELD_OUT_SET, TUNING_SETS, filler, installed, recall_set


def store_of(name, size):
    """A seeded sample of the set's notes, or all of them among the other sets' notes and filler made of those."""
    own = recall_set(name)["memories"]
    if not size or size <= len(own):
        return random.Random(1).sample(own, size or len(own))
    others = [
        {**one, "key": f"{other}-{one['key']}"}
        for other in TUNING_SETS
        if other != name
        for one in recall_set(other)["memories"]
    ]
    return [*own, *others, *filler(size, others)][:size]


def measure(user, name, size, minimal):
    data, notes, project = recall_set(name), store_of(name, size), user.new_project(f"{name}-{size}")
    user.load(notes, cwd=project)
    if not minimal:
        user.cli("learn", "embed-all")
    key_of, stored = {one["id"]: one["key"] for one in data["memories"]}, {note["key"] for note in notes}
    hits, false = [], []
    for number, case in enumerate(data["prompts"]):
        wanted = {key_of[one] for one in case["relevant"]}
        if wanted & stored or not wanted:
            injected = set(user.prompt(case["prompt"], f"{project.name}-{number}", cwd=project).keys)
            (hits if wanted else false).append(bool(injected & wanted if wanted else injected))
    figures = f"hit@3 {mean(hits):.1%} of {len(hits)}, false injections {mean(false):.1%} of {len(false)}"
    print(f"{name:10} {len(notes):6} notes: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[*TUNING_SETS, HELD_OUT_SET])
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[0], help="notes in the store; by default the set's own"
    )
    parser.add_argument("--minimal", action="store_true")
    args = parser.parse_args()
    with installed(args.minimal) as user:
        user.configure(detect_decisions=False, recall_deadline_ms=60_000)  # notes only, whatever the machine's load
        for name in args.sets:
            for size in args.sizes:
                measure(user, name, size, args.minimal)


if __name__ == "__main__":
    main()
