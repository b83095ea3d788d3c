"""The wordings that speak for or against a sentence being a lasting decision. To catch another, add it to a row.

Phrases are matched as whole words, in lower case and without apostrophes; "^" and "$" are the ends
of a clause, and "*" leaves a word open. They are no regular expressions, since compiling this many
would cost a hook its budget. After a change, run `bench/run decisions --fit`.
"""

from __future__ import annotations

CHOICE, CONSTRAINT, NON_GOAL = "choice", "constraint", "non-goal"

# (whether it speaks for one, the kind of decision, reason, example, phrases)
CUES = (
    (True, NON_GOAL, "rules something out", "payroll is out of scope",
     "out of scope, non goal, non goals, nongoal, not a goal, not an objective, not our goal, not in scope, wontfix, ruled out, rule out, decided against, off the roadmap, off the table, no intention, no plans, no plan to, zero interest, no interest in, not interested in, dont intend, dont plan, not planning, never support*, not support*, wont support, wont be support*, isnt supported, arent supporting, not be supported, dropping support, drop support, no longer support*, were not doing, we are not doing, were not building, were not going to, we are not going to, not gonna, we wont, we will not, we will never, well never, we arent, we dont do, we dont support, we do not support, will never, there wont be, there will be no, never going, never getting, never gonna, not ever, not now not, not something we, somebody elses, someone elses, deliberately, weve abandoned, we abandoned, not what this, isnt going to, falls outside, outside the scope, not our job, not our problem, not aiming, not trying to be, not targeting, not a platform, is dead, is cancelled, thats cancelled, is scrapped, is cut, is shelved"),
    (True, CHOICE, "reports a choice", "we settled on Vitest",
     "decision $, decided, decision is, settled on, settle on, landed on, agreed on, agreed to, we agreed, going with, go with, went with, gone with, sticking with, sticking w, stick with, sticking to, staying with, staying on, stay on, stay with, standardi*, we chose, i chose, weve chosen, ive chosen, we picked, i picked, weve picked, has selected, our pick, opted for, opting for, adopting, we adopt, weve adopted, committing to, committed to, sold on, locked in, lock in, lock it in, it is $, thats final, final answer, final call, final decision, made up my mind, changed my mind, change of plan*, were switching, we are switching, were moving, we are moving, were migrating, we switch to, well use, we will use, were going to use, gonna use, well keep, were keeping, lets use, lets switch, lets move to, lets go back, go back to using, switch back to, switching to, switching back, we r using, we use only, house style, the convention, our convention, the standard, our standard, is our, is how we, thats how, this is how we, replaces, the way to go, won $, wins $, i prefer, we prefer, from now, from here on, frm now, going forward, moving forward, henceforth, for the record"),
    (True, CONSTRAINT, "lays down a rule", "new rule, backfills get a dry run",
     "new rule, a rule, the rule, project rule, house rule, hard rule, golden rule, standing, rule $, ^ policy, our policy, the policy, a policy, requirement, non negotiable, nonnegotiable, off limits, forbidden, banned, prohibited, not allowed, isnt allowed, arent allowed, no exceptions, under no circumstances, dont ever, never ever, do not ever, ^ never, ^ always, ^ pls never, ^ please never, ^ please always, we never, we always, must never, must always, must not, should never, should always, never to be, shall, mandatory, we guarantee, ^ whenever, ^ any time, ^ anytime, ^ every time you, ^ each time you, as law, in general, as a rule, ^ remember, remember that $, keep in mind, ^ only ever"),
    (True, CONSTRAINT, "is meant to last", "in this repo",
     "in this repo, in this codebase, in this project, in this app, for this project, this project is, in future, in the future, future work, for good, permanent*, forever, ever $, period $, full stop, anywhere, everywhere, across the board, project wide, repo wide, anything new, all new, any new, every new, and later, later sessions, applies to, goes for, holds for, will remain, stays there, always $, for us $, at all times, by design, on purpose, after all, any more, anymore, no longer, explicitly, regardless"),
    (True, CONSTRAINT, "obliges", "timestamps must be UTC",
     "must, mustnt, has to, have to, needs to, need to keep, cant, cannot, may not, may be, required, needs a, should be, shouldnt, dont belong, belong, belongs, stay, stays, always, never, nothing, at most, at least, min, max, minimum, maximum, budget, cap, floor, ceiling, limit"),
    (True, CONSTRAINT, "covers a whole class", "every query",
     "every, all, any, each, everything, anything, only, nothing, whole, nobody, ^ no, anyone"),
    (True, CHOICE, "weighs options", "polars over pandas",
     "instead of, insted of, rather than, in place of, over, not by, ^ not, instead $, ^ use, we use, were using, we are using, ^ prefer, ^ switch, ^ drop, ^ stop using, ^ dont use, ^ do not use, ^ actually, back to"),
    (True, CHOICE, "says how things are to be", "the config format will be TOML",
     "will be, is going to be, going to be, gonna be, is the, are the, is now, thats the, thats our, live in, lives in, go through, goes through, goes thru, go in, goes in, go to, are stored, is stored, wont, will not, we dont, we do not, we only, the design, the architecture, convention, standard, format, officially, policy"),
    (False, "", "is for the moment", "for now hardcode it",
     "for now, right now, for the moment, today, tonight, this afternoon, this morning, this week, temporar*, throwaway, this once, this time, this task, this pr, this change, this ticket, this commit, this run, this test, this build, this script, this file, this answer, this session, this one, this demo, this branch, this step, this fix, this function, this backfill, this refactor, this migration, during this, that loop, that error, that one, until i, until we, while im, while i, while were, while we, while youre, yet $, never mind, nevermind, first $, for an hour, for a sec, for a minute, lunch, tomorrow, before you look, real quick, one off"),
    (False, "", "only supposes", "what if we dropped it",
     "what if, ^ if we, ^ if i, ^ if the, ^ had we, suppose, supposing, imagine, maybe, might, perhaps, i wonder, wondering, thinking out loud, thinking about, thinking of, considering, torn, not sure, unsure, undecided, havent decided, havent picked, not decided, idk, someday, some day, at some point, could be, would be, wed have, we could, one option, hypothetical*, ^ say, leaning, tempted, probably"),
    (False, "", "is someone else's word", "the docs say to never retry",
     "says, say to, docs say, saying, wrote, according to, claims, told me, friends, their team, they decided, they use, they went, blog, tutorial, article, ^ error, ^ warn, ^ warning, ^ note $, traceback, gave me, seeing this"),
    (False, "", "reports a fault", "it always fails",
     "fails, failing, failed, crash*, broken, breaks, bug, bugs, hangs, freezes, frozen, throws, errors, timeout, times out, wrong, weird, apparently, for some reason, seems, looks like, supposed to, doesnt work, not working, off by, twice, stuck, slow, flaky, ^ it always, ^ it never, its always, you always, even when, even though, keeps, last night, yesterday, ^ since we, never thought, never seen, returns, shows, gives"),
    (False, "", "asks for a piece of work", "add a flag",
     "^ add, ^ fix, ^ write, ^ make, ^ create, ^ update, ^ rename, ^ show, ^ list, ^ build, ^ run, ^ give, ^ find, ^ check, ^ generate, ^ refactor, ^ remove, ^ delete, ^ implement, ^ move, ^ go through, ^ look, ^ explain, ^ can you, ^ can u, ^ could you, ^ just, ^ you must, ^ set up, ^ it should, should be able"),
)  # fmt: skip

# Wordings that settle it, unless a row with one of these reasons takes it back.
PLAIN = "we decided to use, weve decided, we have decided, we decided on, we decided against, ive decided to use, i decided to use, we settled on, weve settled on, we chose, were going with, we are going with, ^ decision $, from now on, going forward, non goal, ^ always use, ^ never use"
TAKES_IT_BACK = ("is for the moment", "only supposes", "is someone else's word")
PROPOSALS = "i recommend, i suggest, id recommend, id suggest, id go with, i propose, we should use, we should switch, my recommendation, lets use"
_CLAUSE_MARKS = str.maketrans(
    {**dict.fromkeys(",;:.!?()\u2014", " $ ^ "), **dict.fromkeys('-/"`*^$', " "), **dict.fromkeys("'\u2019", "")}
)
_OPENERS = (
    " and ",
    " so ",
    " also ",
    " but ",
    " btw ",
    " oh ",
    " ok ",
    " okay ",
    " yeah ",
    " then ",
    " please ",
    " pls ",
    " fyi ",
)


def normal(text: str) -> str:
    """The form in which phrases are looked for."""
    words = f" ^ {' '.join(text.lower().translate(_CLAUSE_MARKS).split())} $ "
    for opener in _OPENERS:
        words = words.replace(f"^{opener}", "^ ")
    return words


def meets(words: str, phrases: str) -> bool:
    return any((f" {phrase[:-1]}" if phrase[-1] == "*" else f" {phrase} ") in words for phrase in phrases.split(", "))
