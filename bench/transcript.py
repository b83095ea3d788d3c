"""Time and peak memory of importing one large transcript."""

import argparse
import json
import random
import time

from common import installed, peak_megabytes, recall_set
from lstack.core import clock


def records(project):
    """Endless turns: a prompt, eight tool calls with 5 KB of output each, and a reply."""
    data, pick, at = recall_set("shop"), random.Random(1), clock.now() - 20 * clock.DAY
    while True:
        messages = [("user", pick.choice(data["prompts"])["prompt"])]
        for number in range(8):
            call = {"type": "tool_use", "id": f"t{at}{number}", "name": "Bash", "input": {"command": f"make t{number}"}}
            result = {"type": "tool_result", "tool_use_id": call["id"], "content": "output " * 700}
            messages += [("assistant", [call]), ("user", [result])]
        messages.append(("assistant", " ".join(note["insight"] for note in pick.sample(data["memories"], 4))))
        for kind, content in messages:
            at += pick.choice([2000] * 100 + [10 * clock.MINUTE])
            yield {"type": kind, "message": {"content": content}, "cwd": str(project), "timestamp": clock.iso(at)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=100)
    size = parser.parse_args().megabytes << 20
    with installed(minimal=True) as user:
        with user.write("projects/large/session.jsonl", "").open("w") as file:
            for record in records(user.project):
                if file.write(json.dumps(record) + "\n") and file.tell() >= size:
                    break
        started = time.perf_counter()
        peak = peak_megabytes(user, [user.claude / "bin/lstack", "import", "transcripts"])
        taken, episodes = time.perf_counter() - started, user.json("status")["episodes"]["Ready"]
        print(f"{size >> 20} MB in {taken:.0f} s, peak {peak:.0f} MB, {episodes} episodes")


if __name__ == "__main__":
    main()
