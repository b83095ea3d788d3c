"""Each hook's time, as a ratio to a bare Python start taken just before it, and its peak memory."""

import argparse
import statistics

from common import BARE_PYTHON, filler, installed, peak_megabytes, recall_set, seconds
from support.user import marker

RUNS = 31
EMBEDDED = 1000


def cases(prompts, minimal):
    """name: (event, goal, the payload's fields for run i)"""

    def bash(command, **more):
        return {"tool_name": "Bash", "tool_input": {"command": command}, **more}

    def on_file(tool, i):
        return {"tool_name": tool, "tool_input": {"file_path": f"src/m{i}.ts"}}

    return {
        "pre-tool Bash": ("PreToolUse", 5, lambda i: bash(f'git log -{i} | head && npm test -- "$PWD/t{i}"')),
        "pre-tool Edit": ("PreToolUse", 5, lambda i: on_file("Edit", i)),
        "pre-tool Read": ("PreToolUse", 5, lambda i: on_file("Read", i)),
        "post-tool": ("PostToolUse", 4.5, lambda i: bash(f"ls src/m{i}", tool_response={"stdout": "ok"})),
        "post-tool failure": ("PostToolUseFailure", 4.5, lambda i: bash(f"make t{i}", error="Exit code 2\nno rule")),
        "prompt": ("UserPromptSubmit", 7 if minimal else 22, lambda i: {"prompt": prompts[i]}),
        "prompt with a decision": (
            "UserPromptSubmit",
            7 if minimal else 22,
            lambda i: {"prompt": f"We decided to use Tool{i} for job{i}."},
        ),
        "Stop": ("Stop", 6, lambda i: {"last_assistant_message": f"Done {i}."}),
        "Stop with a marker": ("Stop", 6, lambda i: {"last_assistant_message": marker(f"k{i}", f"Fact {i}.")}),
        "session start": ("SessionStart", 9, lambda i: {"session": f"n{i}", "source": "startup"}),
    }


def fill(user, notes, minimal):
    """Embedding them all would take minutes and not change the timing, so most get a copy of another's vector."""
    user.load(notes[:EMBEDDED])
    if not minimal:
        user.cli("learn", "embed-all")
    user.load(notes[EMBEDDED:])
    if not minimal:
        copies = "SELECT model, memories.id, vector FROM memories CROSS JOIN vectors ON memory = 1 + memories.id % ?1"
        user.sql(f"INSERT INTO vectors (model, memory, vector) {copies} WHERE memories.id > ?1", EMBEDDED)
        user.cli("learn", "embed-all")  # builds the index


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learnings", type=int, nargs="?", default=10_000)
    parser.add_argument("--minimal", action="store_true")
    args = parser.parse_args()
    data = recall_set("shop")
    prompts = [case["prompt"] for case in data["prompts"] if case["relevant"]][::3]
    with installed(args.minimal) as user:
        fill(user, list(filler(args.learnings, data["memories"])), args.minimal)
        user.cli("guard", "src", session="s1")
        print(f"{'hook':24} {'ratio':>6} {'goal':>5} {'ms':>6} {'MB':>5}")
        for name, (event, goal, fields) in cases(prompts, args.minimal).items():
            hook = ["/bin/sh", "-c", user.hook_command(event, fields(0).get("tool_name"))]
            pairs = [
                (seconds(user, BARE_PYTHON), seconds(user, hook, user.payload(event, **fields(i)))) for i in range(RUNS)
            ]
            ratio = statistics.median(taken / bare for bare, taken in pairs)
            milliseconds = 1000 * statistics.median(taken for _, taken in pairs)
            megabytes = peak_megabytes(user, hook, user.payload(event, **fields(RUNS)))
            print(f"{name:24} {ratio:5.1f}x {goal:4}x {milliseconds:6.0f} {megabytes:5.0f}")


if __name__ == "__main__":
    main()
