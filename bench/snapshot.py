"""What a snapshot adds to the pre-tool hook in a repo of 20,000 files, 100 of them changed."""

from statistics import median

from common import BARE_PYTHON, installed, seconds

FILES, CHANGED, RUNS = 20_000, 100, 9


def main():
    with installed(minimal=True) as user:
        paths = [user.project / f"d{number % 200}" / f"f{number}.txt" for number in range(FILES)]
        for path in paths:
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"{path.name}\n" * 200)
        user.git("-c", "gc.auto=0", "add", ".")
        user.git("-c", "gc.auto=0", "commit", "-qm", "Many files")
        for path in paths[:CHANGED]:
            path.write_text("changed\n" * 200)
        hook = ["/bin/sh", "-c", user.hook_command("PreToolUse")]
        for command in ("git status", "git reset --hard", "rm -rf d0"):
            payload = user.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
            pairs = [(seconds(user, BARE_PYTHON), seconds(user, hook, payload)) for _ in range(RUNS)]
            ratio, taken = median(b / a for a, b in pairs), median(b for _, b in pairs)
            print(f"{command:18} {ratio:5.1f}x {1000 * taken:4.0f} ms, {len(user.json('undo'))} snapshots kept so far")


if __name__ == "__main__":
    main()
