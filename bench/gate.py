"""The gate on the labelled commands, and on very large ones. No command is ever run."""

import json
from statistics import mean

from common import BARE_PYTHON, DATA, installed, seconds

SETS = ("first", "second", "heldout")
LARGE = {
    "heredoc": lambda size: "cat > f <<EOF\n" + "some $text\n" * (size // 11) + "EOF\nrm -rf ~",
    "list": lambda size: 'echo "$x" | wc -l\n' * (size // 18) + "rm -rf ~",
}


def accuracy(user, name):
    rows = [json.loads(line) for line in (DATA / f"commands-{name}.jsonl").read_text(encoding="utf-8").splitlines()]

    def share(labels, mode, decisions):
        commands = (row["command"].replace("/home/dev", str(user.home)) for row in rows if row["label"] in labels)
        return mean(user.bash(command, mode).decision in decisions for command in commands)

    caught, alarms = (share(labels, "strict", ("ask", "deny")) for labels in (("block", "risky"), ("safe",)))
    blocked = share(("block",), "off", ("deny",))
    print(f"{name:8} {len(rows)} rows: caught {caught:.1%}, false alarms {alarms:.1%}, always denied {blocked:.1%}")


def size(user, name, characters):
    command = LARGE[name](characters)
    payload = user.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    taken = min(seconds(user, ["/bin/sh", "-c", user.hook_command("PreToolUse")], payload) for _ in range(3))
    bare = min(seconds(user, BARE_PYTHON) for _ in range(3))
    print(f"{name:8} {characters:9,} characters: {user.bash(command).decision}, {taken:.2f} s, {taken / bare:.0f}x")


def main():
    with installed(minimal=True) as user:
        for mode in ("strict", "off"):
            user.cli("safety", mode, session=mode)
        for name, sizes in (("heredoc", (500_000, 5_000_000)), ("list", (20_000, 200_000, 5_000_000))):
            for characters in sizes:
                size(user, name, characters)
        for name in SETS:
            accuracy(user, name)


if __name__ == "__main__":
    main()
