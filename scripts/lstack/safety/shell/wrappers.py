"""Programs that start another: what does `sudo`, `bash -c`, `ssh` or `npx` really run?"""

from __future__ import annotations

from lstack.safety import places
from lstack.safety.shell.options import Options
from lstack.safety.shell.values import UNKNOWN, Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Content = Callable[[str], str]

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
INTERPRETERS = ("python", "py", "pypy", "node", "nodejs", "bun", "deno", "tsx", "perl", "ruby", "php")
AWKS = ("awk", "gawk", "mawk", "nawk")
WINDOWS_SHELLS = ("powershell", "pwsh", "cmd")

_CONTAINER = (
    "-e -u -w -v -p -l -m -h --env --env-file --user --workdir --volume --publish --name --network --net --mount "
    "--entrypoint --platform --label --memory --cpus --add-host --index --hostname --cap-add --gpus --pull --restart "
    "--shm-size --ulimit --device --tmpfs --volumes-from --link --log-driver --log-opt --security-opt --dns --expose"
)
_JS_RUNNER = "-p -w -F -C --package --workspace --filter --dir --cwd --prefix"
_PY_RUNNER = "-p -n -e --with --from --python --project --directory --package --extra --group --env-file --name --spec"

# words: (options that take a value, operands to pass over before the command)
PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -P --unset --chdir", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n -p", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s", 0),
    "time": ("-f -o", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "gosu": ("", 1),
    "sshpass": ("-p -f", 0),
    "screen": ("-S", 0),
    "systemd-run": ("-u -p --unit --property", 0),
    "nsenter": ("-t --target", 0),
    "chroot": ("", 1),
    "taskset": ("", 1),
    "wsl": ("-d -u --distribution --user", 0),
    "dotenv": ("-e -f -v", 0),
    "direnv exec": ("", 1),
    "aws-vault exec": ("-d --duration", 1),
    "git bisect run": ("", 0),
    **dict.fromkeys(
        "command builtin nohup setsid busybox caffeinate unbuffer winpty chronic pkexec".split(), ("", 0)
    ),
    **dict.fromkeys(("cross-env", "spring", "microk8s", "k3s", "k0s", "shx"), ("", 0)),
    **dict.fromkeys(("bundle exec", "composer exec", "asdf exec", "rbenv exec", "pyenv exec"), ("", 0)),
    **dict.fromkeys(("doppler run", "op run", "railway run", "infisical run"), ("-p -c -e -s --config --env", 0)),
    **dict.fromkeys(("npx", "pnpx", "bunx", "npm exec", "npm x", "pnpm exec", "pnpm dlx", "bun x"), (_JS_RUNNER, 0)),
    **dict.fromkeys(("yarn dlx", "yarn exec", "yarn run", "npm run", "bun run"), (_JS_RUNNER, 0)),
    "yarn workspace": ("", 1),
    **dict.fromkeys(("uvx", "uv run", "uv tool run", "poetry run", "pipenv run", "pipx run"), (_PY_RUNNER, 0)),
    **dict.fromkeys(("pdm run", "hatch run", "rye run", "pixi run", "conda run", "micromamba run"), (_PY_RUNNER, 0)),
}  # fmt: skip
REMOTE_PREFIXES = {
    **{f"{tool} {verb}": (_CONTAINER, 1)
       for tool in ("docker", "podman", "nerdctl", "docker container", "docker compose", "docker-compose")
       for verb in ("exec", "run")},
    **dict.fromkeys(("kubectl exec", "oc exec"), ("-n -c --namespace --container --context", 1)),
    "heroku run": ("-a -r --app --remote", 0),
}  # fmt: skip
_FIRST_WORDS = {words.partition(" ")[0] for words in (*PREFIXES, *REMOTE_PREFIXES)}
_GLOBAL_OPTIONS = (
    f"{_JS_RUNNER} -f -n -H --file --project-name --project-directory --profile --env-file "
    "--context --namespace --kubeconfig"
)
_CODE_TAKERS = ("su", "runuser", "script", "nix-shell", "vagrant", "gcloud")
_DASH_TAKERS = ("mise", "nix", "devbox", "dotenvx", "runuser")
_SSH_VALUED = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_GIT_VALUED = "-C -c --git-dir --work-tree --namespace --exec-path --config-env"


class Code:
    """Shell text that `call` runs. `args` are its $1, $2 and so on."""

    def __init__(
        self,
        text: str,
        call: Call,
        args: list[str] | None = None,
        *,
        in_same_shell: bool = False,
        is_whole: bool = True,
    ) -> None:
        self.text = text
        self.call = call
        self.args = args or []
        self.in_same_shell = in_same_shell
        self.is_whole = is_whole  # or a piece, or another dialect, whose syntax errors mean nothing


def unwrap(call: Call, content: Content, home: str) -> list[Call | Code]:
    """What this program starts, one level down. `content` gives a file's text, where we know it."""
    name = call.name
    if name in SHELLS or name in ("source", "."):
        return _shell(call, content)
    if name in ("find", "fd", "xargs", "parallel"):
        from lstack.safety.shell import lists

        return {"find": lists.find, "fd": lists.fd, "xargs": lists.xargs, "parallel": lists.parallel}[name](call)
    if name.rstrip("0123456789.") in INTERPRETERS or name in AWKS or name in WINDOWS_SHELLS:
        from lstack.safety.shell import one_liners

        return one_liners.unwrap(call, content, home) or _prefixed(call)
    if name == "ssh":
        remote = Options(
            Options(call.args, _SSH_VALUED, until_operand=True).operands[1:], _SSH_VALUED, until_operand=True
        )
        return [_remote_shell(call, " ".join(remote.operands), home)]
    return _git(call) if name == "git" else _takes_code(call) or _prefixed(call)


def _shell(call: Call, content: Content) -> list[Call | Code]:
    args = [f"-{arg[1:]}" if arg[:1] == "+" and len(arg) == 2 else arg for arg in call.args]
    options = Options(args, "-o -O --rcfile", until_operand=True)
    operands = options.operands
    if options.has("-n"):
        return []
    if options.has("-c"):
        return [Code(operands[0], call, operands[2:], is_whole=call.name != "fish")] if operands else []
    if options.has("-s") or operands[:1] in ([], ["-"], ["/dev/stdin"]):
        text, args = call.stdin, operands
    else:
        text, args = content(operands[0]), operands[1:]
        if text == UNKNOWN:
            return [call.inner(operands)]
    reader = Call([], call.cwd, remote=call.remote, bulk=call.bulk)
    return [Code(text, reader, args, in_same_shell=call.name not in SHELLS)]


def _remote_shell(call: Call, text: str, home: str) -> Code:
    return Code(text, call.inner([], home, remote=True)) if text else Code(call.stdin, Call([], home, remote=True))


def _takes_code(call: Call) -> list[Call | Code]:
    name, args = call.name, call.args
    if name == "eval":
        return [Code(" ".join(args), call, in_same_shell=True)]
    if name == "watch":
        return [Code(" ".join(Options(args, "-n --interval", until_operand=True).operands), call)]
    if name == "env" and args[:1] in (["-S"], ["--split-string"]):
        return [Code(" ".join(args[1:]), call)]
    if name in _CODE_TAKERS or (name in ("flock", "npx") and "-c" in args[:3]):
        texts = Options(args, "-c --command --run").values("-c", "--command", "--run")
        if texts and (name != "gcloud" or "ssh" in args):
            return [Code(text, call.inner([], remote=name in ("vagrant", "gcloud"))) for text in texts]
    if (name in _DASH_TAKERS or (name, args[:1]) == ("kubectl", ["run"])) and "--" in args:
        return [call.inner(args[args.index("--") + 1 :], remote=name == "kubectl")]
    if name == "su" or (name == "sudo" and args[-1:] in (["-s"], ["-i"])):
        return [call.inner(["sh"])]
    if name == "tmux" and args[:1] in (["new"], ["new-session"], ["new-window"], ["split-window"]):
        return [Code(" ".join(Options(args[1:], "-s -n -t -c -x -y -e", until_operand=True).operands), call)]
    return []


def _git(call: Call) -> list[Call | Code]:
    """Rules see git without its global options, and in the folder that -C names."""
    if call.args[:1] and call.args[0].startswith("-"):
        options, cwd = Options(call.args, _GIT_VALUED, until_operand=True), call.cwd
        for folder in options.values("-C", "--work-tree"):
            cwd = places.absolute(folder, cwd)
        call.name = ""
        return [] if options.has("--help", "--version") else [call.inner(["git", *options.operands], cwd)]
    if "foreach" in call.args[:3] and call.args[0] == "submodule":
        command = Options(call.args[call.args.index("foreach") + 1 :], until_operand=True).operands
        return [Code(command[0], call) if len(command) == 1 else call.inner(command)]
    if call.args[:1] == ["rebase"]:
        return [Code(text, call) for text in Options(call.args, "-x --exec").values("-x", "--exec")]
    return _prefixed(call)


def _prefixed(call: Call) -> list[Call | Code]:
    if call.name not in _FIRST_WORDS or (call.name == "command" and call.args[:1] in (["-v"], ["-V"])):
        return []
    words, rest = call.name, call.args
    for _ in range(3):
        if words in PREFIXES or words in REMOTE_PREFIXES:
            return [_after_prefix(call, words, rest)]
        operands = Options(rest, _GLOBAL_OPTIONS, until_operand=True).operands
        if not operands:
            break
        words, rest = f"{words} {operands[0]}", operands[1:]
    operands = Options(call.args, _JS_RUNNER, until_operand=True).operands
    runs_a_binary = call.name in ("pnpm", "yarn", "bun") and operands[:1] not in (["rm"], ["env"], ["config"])
    return [call.inner(operands)] if runs_a_binary else []


def _after_prefix(call: Call, words: str, rest: list[str]) -> Call:
    is_remote = words in REMOTE_PREFIXES
    valued, skipped = REMOTE_PREFIXES[words] if is_remote else PREFIXES[words]
    options = Options(rest, valued, until_operand=True)
    argv = options.operands[skipped:]
    if skipped and argv[:1] and argv[0].startswith("-"):
        argv = Options(argv, valued, until_operand=True).operands
    while argv and (argv[0] == "-" or ("=" in argv[0] and argv[0].partition("=")[0].isidentifier())):
        argv = argv[1:]
    if words == "yarn workspace":
        argv = ["yarn", *argv]
    argv = [*options.values("--entrypoint")[:1], *argv]
    cwd = UNKNOWN if is_remote else call.cwd
    for folder in options.values("-C", "-D", "--chdir") if words in ("env", "sudo") else ():
        cwd = places.absolute(folder, cwd)
    return call.inner(argv, cwd, remote=is_remote)
