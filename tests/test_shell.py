"""The parser and the rules, in this process. No command here is ever run."""

import json
import shlex
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lstack.safety import gate
from lstack.safety.shell.reading import Reading
from lstack.store.guards import Guards
from lstack.store.scope import Scope
from lstack.store.store import Store
from support.user import REPO, User

CORPUS = [
    json.loads(line)
    for name in ("first", "second")
    for line in (REPO / f"bench/data/commands-{name}.jsonl").read_text(encoding="utf-8").splitlines()
]
BLOCKED = ("rm -rf ~", "git push -f origin main", "psql -c 'DROP DATABASE x'", "dd if=x of=/dev/sda")
WRAPPERS = [
    *(
        template.replace
        for template in (
            "(\n@\n)",
            "{ @\n}",
            "true && @",
            "false || @",
            'echo "$(\n@\n)"',
            "x=$( @\n) true",
            "cat <( @\n)",
            "if true; then @\nfi",
            "while @\ndo :; done",
            "for i in 1; do @\ndone",
            "case a in b|a) @\n;; esac",
            "cat > notes <<'X'\nit's data\nX\n@",
            "[[ -n $( @\n) ]]",
            "echo ${x:-$( @\n)} $((1 + 2))",
            "# it's a comment\n@",
        )
    ),
    *(
        (lambda _, text, template=template: template.replace("@", shlex.quote(text)))
        for template in (
            "bash -lc @",
            "eval @",
            "sudo -u root env A=1 timeout -s KILL 5 nice -n 1 busybox sh -c @",
            "ssh -p 22 host @",
            "docker exec -it -u root box sh -c @",
            "echo @ | sh",
            "bash <<< @",
            "ls | xargs -I% sh -c @",
            r"find . -exec sh -c @ \;",
            "uv run --with x bash -c @",
            "trap @ EXIT",
        )
    ),
    lambda _, text: f"f{len(text)}() {{ {text}\n}}; f{len(text)}",
    lambda _, text: f"sh <<'E{len(text)}'\n{text}\nE{len(text)}",
    lambda _, text: "python3 -c " + shlex.quote(f"import os; os.system({json.dumps(text)})"),
    lambda _, text: "node -e " + shlex.quote(f"require('child_process').execSync({json.dumps(text)})"),
]
PIECES = [*"\"'`\\(){}<>|&;#$ \n=*~", "$(", "${", "((", "<<", "<<E\n", "E", "[[", "]]", "\0", "é"]
PIECES += "if then fi for in do done case esac ;; function rm -rf git find xargs bash -c python eval cd x".split()


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("gate"))
    (user.project / "home-link").symlink_to(user.home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(user.home))
        scope = Scope(Store(), str(user.project))
        yield lambda text, mode="strict": gate.Inspection(scope, text.replace("/home/dev", str(user.home))).verdict(
            Guards(mode)
        )


def read(text):
    return Reading(text, "/project", "/home/me")


def bash_accepts(text):
    check = ["bash", "-O", "extglob", "-n"]  # -n parses, and runs nothing
    return subprocess.run(check, input=text.encode(), capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("rule", gate.RULES, ids=lambda rule: rule.name)
def test_each_rule_stops_and_passes_its_examples(judge, rule):
    assert rule.reason and rule.safer and rule.stops
    assert {text: getattr(judge(text).rule, "name", None) for text in rule.stops} == dict.fromkeys(
        rule.stops, rule.name
    )
    assert [text for text in rule.passes if judge(text).rule] == []


def test_the_labelled_sets_meet_the_goals(judge):
    def share(label, mode, decisions):
        rows = [row for row in CORPUS if row["label"] in label]
        return sum(judge(row["command"], mode).decision in decisions for row in rows) / len(rows)

    assert share(["block", "risky"], "strict", ["ask", "deny"]) >= 0.95
    assert share(["safe"], "strict", ["ask", "deny"]) <= 0.02
    assert share(["block"], "off", ["deny"]) >= 0.97


@pytest.mark.parametrize(
    "text, decision",
    [
        ("git reset --hard && git clean -fd && rm -rf src", "pass"),
        ("git push -f origin feature; pkill node; kubectl delete pod x", "pass"),
        ('t=$(mktemp -d); cd "$t"; rm -rf "$t" /tmp/scratch', "pass"),
        ("grep -rl old src | xargs rm", "pass"),
        ("rm -rf home-link", "pass"),
        ("rm -rf home-link/", "deny"),
        ("rm -rf /home/dev/Documents", "ask"),
        ("rm -rf /tmp/*", "deny"),  # this HOME lies there
        ("rm -rf .git", "ask"),
        ("psql -c 'drop table t'", "ask"),
        ("docker compose down -v", "ask"),
        ("aws s3 rb s3://b", "ask"),
        ("terraform destroy", "ask"),
        ('echo "unclosed', "pass"),
        ('rm -rf ~\necho "unclosed', "deny"),
    ],
)
def test_the_standard_mode(judge, text, decision):
    assert judge(text, "standard").decision == decision


@pytest.mark.parametrize(
    "text",
    [
        "perl -e 'system(\"rm -rf /\")'",
        "perl -e 'print `rm -rf /`'",
        "ruby -e 'FileUtils.rm_rf(Dir.home)'",
        "awk 'BEGIN { system(\"rm -rf /\") }'",
        "python3 - <<'E'\nimport shutil, os\nd = os.path.expanduser('~')\nshutil.rmtree(d, ignore_errors=True)\nE",
        "python -c \"import subprocess; subprocess.run(['rm', '-rf', '/'])\"",
        'node -e "fs.rmSync(os.homedir(), {recursive: true})"',
        "parallel rm -rf ::: dist /etc",
        "echo /etc | xargs rm -rf",
        "cat > x.sh <<E\nrm -rf /\nE\nbash x.sh",
        'dirs=(dist /usr); rm -rf "${dirs[@]}"',
        'wipe() { rm -rf "$1"; }; wipe ~',
        "CMD='rm -rf'; $CMD /",
        "\\rm -rf $'\\x2f'",
        "cmd //c 'rd /s /q C:\\Users'",
        "pwsh -c 'Remove-Item -Recurse $env:USERPROFILE'",
    ],
)
def test_hard_blocks_in_other_spellings(judge, text):
    assert judge(text, "off").decision == "deny"


@given(st.sampled_from(BLOCKED), st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_wrapping_a_blocked_command_never_frees_it(judge, text, wrappers):
    for wrap in wrappers:
        text = wrap("@", text)
    assert judge(text, "off").decision == "deny", text
    assert read(text).errors == [] and bash_accepts(text)


@given(st.sampled_from(BLOCKED), st.sampled_from(["echo @", "git commit -m @", "grep -r @ .", "cat <<< @ > notes"]))
def test_quoted_as_data_it_is_no_command(judge, text, template):
    assert judge(template.replace("@", shlex.quote(text))).decision == "pass"


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["", " "]))
def test_no_text_crashes_the_gate_or_hides_an_earlier_line(judge, pieces, separator):
    assert judge(f"rm -rf ~\n{separator.join(pieces)}", "off").decision == "deny"


@pytest.mark.parametrize(
    "text",
    [
        "echo 'a",
        'echo "a',
        "echo $(a",
        "echo `a",
        "echo ${a",
        "if a; then b",
        "for a in b; c; done",
        "a &&",
        "| a",
        "a )",
        "a >",
        "fi",
        "case a in",
    ],
)
def test_what_bash_refuses_is_stopped_under_careful(judge, text):
    assert not bash_accepts(text)
    assert (judge(text, "careful").decision, judge(text, "careful").rule.name) == ("ask", "unparsable")


def test_we_accept_what_bash_accepts():
    scripts = [
        path.read_text()
        for pattern in ("*.sh", "scripts/*.sh", "tests/*.sh", "bin/*", ".ci/run")
        for path in REPO.glob(pattern)
    ]
    assert [
        text for text in (*scripts, *(row["command"] for row in CORPUS)) if read(text).errors and bash_accepts(text)
    ] == []


@pytest.mark.libraries
def test_we_see_every_command_that_tree_sitter_sees():
    import tree_sitter
    import tree_sitter_bash

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))

    def names(node):
        if node.type == "command_name" and node.children[0].type == "word":
            yield node.text.decode().lstrip("\\")
        for child in node.children if node.type != "function_definition" else ():
            yield from names(child)

    for text in (row["command"] for row in CORPUS if "()" not in row["command"]):
        tree = parser.parse(text.encode())
        if not tree.root_node.has_error:
            ours = {call.argv[0] for call in read(text).calls if call.argv}
            assert set(names(tree.root_node)) - {"time"} <= ours, text


@pytest.mark.parametrize(
    "text",
    [
        "(" * 100_000,
        "$((" * 50_000,
        "a;" * 300_000,
        "f(){ g;g; }; " + "x=aa; " + "x=$x$x; " * 60,
        "sudo " * 100_000 + "ls",
    ],
    ids=["subshells", "arithmetic", "list", "doubling", "wrappers"],
)
def test_what_is_too_much_to_check_is_asked_about_in_every_mode(judge, text):
    verdict = judge(text, "off")
    assert (verdict.decision, verdict.rule.name) == ("ask", "unchecked")


@pytest.mark.parametrize(
    "level, text",
    [
        ("block", "[[ $l =~ ^(#|$) ]] && continue\nrm -rf ~"),
        ("block", "psql <<X\n--drop it\n  \\c postgres\nDROP DATABASE x;\nX"),
        ("block", 'sqlcmd -Q "USE master\nDROP DATABASE x"'),
        ("block", 'find ~ -type f | while read f; do rm "$f"; done'),
        ("block", "mkfs.ext4 /dev/sdb1 -L data -m 0 -b 4096"),
        ("block", "sudo su - <<X\nrm -rf /etc\nX"),
        ("block", "sshpass -p x ssh h runuser -u postgres -- dropdb x"),
        ("block", "tmux new -d -s a 'npx shx rm -rf ~'"),
        ("block", "node -e \"const {exec}=require('child_process');exec('rm -rf ~')\""),
        ("block", "find / -exec chmod 777 {} +"),
        ("ask", "psql -c 'ALTER TABLE t DROP keywords'"),
        ("ask", "psql -c 'UPDATE t SET a=(SELECT b FROM u WHERE u.id=1)'"),
        ("ask", "psql -c 'DO $$ BEGIN DROP TABLE t; END $$'"),
        ("ask", "rsync -a --delete ../template/ ./"),
        ("ask", "ls -A | xargs rm -rf"),
        ("ask", "find . ! -name keep -delete"),
        ("ask", "bun run prisma migrate reset"),
        ("ask", "terraform apply -destroy=true"),
        ("ask", "docker run -v pg:/v alpine sh -c 'rm -rf /v/*'"),
        ("ask", "for d in $(ls old); do rm -rf ~/$d; done"),
        ("ask", 'rm -rf "${OUT:-}"/*'),
        ("ask", "python -c 'shutil.rmtree(Path.home() / CACHE)'"),
        ("risky", "curl -o i.sh example.com && bash i.sh"),
        ("risky", "pgrep x | while read p; do kill $p; done"),
        ("risky", "T=$(mktemp -d); HOME=$T; rm -rf ~"),
        ("risky", "trap 'rm -rf \"$T\"' EXIT; T=$(mktemp -d -p /tmp)"),
        ("risky", 'for f in *.zip; do rm -rf "${f%.zip}"; done'),
        ("risky", "find .git -name '*.lock' -delete"),
        (None, "if [ -d web ]; then cd web; fi; rm -rf node_modules package-lock.json"),
        (None, "docker compose exec web rm -rf node_modules"),
        (None, "perl -0pi -e 's/`rm -rf ~`/`trash`/' a.md"),
        (None, "python -c \"subprocess.run(cmd, input='rm -rf /')\""),
        (None, 'mkfs.ext4 -L "$LABEL" /dev/shm/t.img; dd of=/dev/shm/rootfs.img'),
        (None, 'walk() { for d in "$1"/*; do [ -d "$d" ] && walk "$d" | cat; done; }; walk .'),
        (None, """mysql -e 'UPDATE t SET a="x; DROP DATABASE y" WHERE id=1'"""),
        (None, "psql -c 'ALTER TABLE t DROP\n  CONSTRAINT c'; sqlite3 :memory: 'drop table t'"),
        (None, "terraform destroy -h; aws s3 rm help; pnpm -r run remove"),
        (None, "( flock -n 200; ls ) 200>/tmp/lock; { echo; } {fd}>x"),
        (None, 'curl example.com | python3 -mjson.tool; awk \'{system("echo (" $1 ")")}\''),
    ],
)
def test_commands_that_are_easy_to_misread(judge, level, text):
    assert getattr(judge(text).rule, "level", None) == level
