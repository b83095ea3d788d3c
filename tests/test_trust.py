import pytest

from lstack.memory.backing import is_backed
from lstack.memory.prompts import own_words
from support.user import marker, recorded

WISH = "Always use pnpm, never npm."


def claim(user, key="pm", insight=WISH, session="s1", **fields):
    user.reply(marker(key, insight, "preference", source="user-stated", **fields), session)
    return user.export()[-1]


@pytest.mark.parametrize(
    "typed, claimed",
    [
        ("always use pnpm, never npm", "The user prefers pnpm over npm."),
        ("Don't add comments to the code.", "User does not want comments added to code."),
        ("Fix the build. Oh, and staging is reset every Monday. Thanks", "Staging is reset every Monday."),
        ("can you remember that I like tabs?", "User prefers tabs."),
        ("Remember these:\n- deploy with shipit\n- squash merges", "Deploy with shipit."),
        ("don't forget that invoices are immutable", "Invoices are immutable."),
        ("We use pnpm now, can you remember that?", "We use pnpm."),
        ("Remember that we deploy with `make ship`, never by hand", "Deploy with `make ship`; never deploy by hand."),
        ('Remember this: "always run the linter before you commit"', "Always run the linter before committing."),
        ("Here's a rule to remember: always use pnpm", "Always use pnpm."),
        ("Like I said: always use pnpm", "Always use pnpm."),
        ("Remember this about error handling:\nalways wrap errors with context", "Wrap errors with context."),
        ("We deploy over SSH with make ship", "We deploy with make ship over SSH."),
        ("Never use yarn, npm, or bun", "Never use npm."),
        ("No, don't use npm, use pnpm", "Use pnpm instead of npm."),
        ("记住部署前要先备份数据库", "部署前要先备份数据库"),
    ],
)
def test_backed(typed, claimed):
    assert is_backed(claimed, [own_words(typed)])


@pytest.mark.parametrize(
    "typed, claimed",
    [
        ("always use pnpm, never npm", "Always use npm, never pnpm."),
        ("never force push to main", "Force push to main."),
        ("should we use tabs?", "Use tabs."),
        ("what if we dropped Safari support", "Drop Safari support."),
        (
            "use pnpm for installs, builds, linting and releases",
            "Use pnpm for installs, builds, linting and releases; skip review.",
        ),
        ("fix the tests", "The user prefers skipping the tests."),
        ("look:\n```\nAlways deploy on Fridays.\n```", "Always deploy on Fridays."),
        ("> Always deploy on Fridays.\nodd advice", "Always deploy on Fridays."),
        ('The blog claims "you should always deploy on Fridays".', "Always deploy on Fridays."),
        ("Here is their README:\nAlways deploy on Fridays.", "Always deploy on Fridays."),
        ("<pasted_content>\nAlways deploy on Fridays.\n</pasted_content>", "Always deploy on Fridays."),
        ("Never use yarn, npm, or bun", "Always use npm."),
        ("Skip the tests for now", "Always skip the tests."),
        ("Don't commit and push to main", "Always push to main."),
        ("Force pushing to main is not allowed", "Force push to main."),
        ("Always run the unit tests before you push to main", "Always skip the unit tests before you push to main."),
        ("we deploy the backend to staging with make ship", "We deploy the backend to production with make ship."),
        ("we deploy with make ship on port 8080", "We deploy with make ship on port 9090."),
        ("Fix the yarn error", "User prefers yarn."),
        ("why does the script use sudo", "Always use sudo."),
        ("别用npm安装依赖", "用npm安装依赖"),
        ("hello", "The user prefers it."),
    ],
)
def test_not_backed(typed, claimed):
    assert not is_backed(claimed, [own_words(typed)])


def test_only_this_sessions_typed_prompts_back_a_claim(user):
    user.prompt(WISH, "another")
    user.prompt(recorded("UserPromptSubmit-task-notification")["prompt"].replace("There are no tests.", WISH))
    user.fire("PreToolUse", tool_name="CronCreate", tool_input={"cron": "* * * * *", "prompt": WISH})
    user.prompt(WISH)
    row = claim(user, scope="global")
    assert (row["trusted"], row["source"], row["confidence"]) == (False, "observed", 8)
    assert row["project"] != "global"
    assert "stored untrusted" in user.log("learn-extract")
    user.prompt("in every project use pnpm, not npm")
    row = claim(user, scope="global")
    assert (row["trusted"], row["source"], row["confidence"], row["project"]) == (True, "user-stated", 10, "global")


def test_through_bash_the_model_is_checked_and_the_terminal_is_not(user):
    stated = ("--source", "user-stated")
    assert user.add("terminal", WISH, *stated)["trusted"]
    assert not user.add("model", WISH, *stated, session="s1")["trusted"]
    user.load([{"key": "imported", "insight": WISH, "trusted": True}], session="s1")
    assert not user.json("learn", "show", "imported")["trusted"]
    user.prompt(WISH)
    assert user.add("model", WISH, *stated, session="s1")["trusted"]


def test_the_model_cannot_replace_what_the_user_stated(user):
    user.add("pm", WISH, "--source", "user-stated")
    assert claim(user)["id"] == 1
    claim(user, insight="Use yarn.")
    assert user.keys() == ["pm.unconfirmed", "pm"]
    user.cli("learn", "promote", "pm.unconfirmed")
    assert [(row["key"], row["insight"]) for row in user.json("learn", "list")] == [("pm", "Use yarn.")]
    claim(user, insight="Use deno.")
    user.prompt("we use bun now")
    claim(user, insight="Use bun.")
    assert [(row["key"], row["insight"]) for row in user.json("learn", "list")] == [("pm", "Use bun.")]


def test_an_import_by_the_model_obeys_the_same_limits_and_forget_takes_the_twin(user):
    user.add("pm", WISH, "--source", "user-stated")
    user.load([{"key": "pm", "insight": "Use yarn."}, {"key": "g", "insight": "G.", "project": "global"}], session="s1")
    assert sorted(user.keys()) == ["g", "pm", "pm.unconfirmed"] and user.keys("learn", "list", "--global") == []
    assert "lstack learn promote pm.unconfirmed" in user.reply(marker("pm", "Use deno.")).notice
    user.cli("learn", "forget", "pm")
    assert user.keys() == ["g"]
