"""What the prompt hook injects on the labelled sets: the right note, or nothing."""

import argparse
from statistics import mean

from common import installed, recall_set

SETS = ("shop", "platform", "devices", "clinic")


def measure(user, name):
    data, project = recall_set(name), user.new_project(name)
    user.load(data["memories"], cwd=project)
    key_of = {memory["id"]: memory["key"] for memory in data["memories"]}
    hits, false = [], []
    for number, case in enumerate(data["prompts"]):
        injected = set(user.prompt(case["prompt"], f"{name}-{number}", cwd=project).keys)
        if case["relevant"]:
            hits.append(bool(injected & {key_of[one] for one in case["relevant"]}))
        else:
            false.append(bool(injected))
    print(f"{name:10} hit@3 {mean(hits):.1%} of {len(hits)}, false injections {mean(false):.1%} of {len(false)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minimal", action="store_true")
    args = parser.parse_args()
    with installed(args.minimal) as user:
        for name in SETS:
            measure(user, name)


if __name__ == "__main__":
    main()
