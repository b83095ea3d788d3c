"""Fits the weights that decide when recall speaks, and writes them to memory/calibration.json.

The figures that it prints are for each set left out of the fit in turn. It never reads the held-out set.
"""

import json
import os
import sys
from pathlib import Path

from common import TUNING_SETS, installed, recall_set

FALSE_SHARE = 0.05
PROMPT_PENALTY, FEATURE_PENALTY = 1.0, 0.01


def examples(user, name):
    """For each prompt: its vector, whether it has a note, and the best hits' features and labels."""
    from lstack.memory import recall, relevance
    from lstack.memory.search import Search
    from lstack.store.scope import Scope
    from lstack.store.store import Store

    data, project = recall_set(name), user.new_project(name)
    user.load(data["memories"], cwd=project)
    user.cli("learn", "embed-all")
    key_of = {memory["id"]: memory["key"] for memory in data["memories"]}
    with Store(with_vectors=True) as store:
        scope = Scope(store, str(project))
        for case in data["prompts"]:
            search = Search(store.db, case["prompt"], recall.injectable(scope), relevance.MAX_NOTES, asked=False)
            hits, wanted = search.with_meaning(scope.config), {key_of[one] for one in case["relevant"]}
            best = [
                hit for hit in hits[: relevance.MAX_NOTES] if hit.score >= hits[0].score - relevance.COMPANION_MARGIN
            ]
            yield {
                "set": name,
                "vector": search.meaning.vector,
                "model": search.meaning.model.id,
                "has_note": bool(wanted),
                "is_hit": any(hit.memory.key in wanted for hit in best),
                "features": relevance.features(hits[0], hits, case["prompt"], 0.0),
            }


def logistic(np, x, y, penalty):
    """Newton's method. The last weight is the bias, which is not penalised."""
    x = np.column_stack([x, np.ones(len(x))])
    weights, ridge = np.zeros(x.shape[1]), np.diag([penalty] * (x.shape[1] - 1) + [0])
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights))
        weights -= np.linalg.solve((x.T * (p * (1 - p))) @ x + ridge, x.T @ (p - y) + ridge @ weights)
    return weights[:-1], weights[-1]


def fit(np, rows):
    sets, has_note, is_hit = (np.array([row[name] for row in rows]) for name in ("set", "has_note", "is_hit"))
    vectors = np.array([np.frombuffer(row["vector"], np.float32) for row in rows], float)
    x = np.array([list(row["features"].values()) for row in rows])

    def trained_on(chosen):
        """The leaning is weighed as it does on a project that it has not seen."""
        seen = x[chosen].copy()
        for name in set(sets[chosen]):
            others = chosen & (sets != name)
            seen[sets[chosen] == name, -1] = (
                vectors[sets == name] @ logistic(np, vectors[others], has_note[others], PROMPT_PENALTY)[0]
            )
        usable = (is_hit | ~has_note)[chosen]
        weights, bias = logistic(np, seen[usable], is_hit[chosen][usable], FEATURE_PENALTY)
        return logistic(np, vectors[chosen], has_note[chosen], PROMPT_PENALTY)[0], weights, bias

    chances = np.zeros(len(rows))
    for name in TUNING_SETS:
        prompt_weights, weights, bias = trained_on(sets != name)
        left_out = np.column_stack([x[:, :-1], vectors @ prompt_weights])[sets == name]
        chances[sets == name] = 1 / (1 + np.exp(-(left_out @ weights + bias)))
    threshold = np.quantile(chances[~has_note], 1 - FALSE_SHARE)
    for name in TUNING_SETS:
        speaks, own = chances >= threshold, sets == name
        hit, false = (speaks & is_hit)[own & has_note].mean(), speaks[own & ~has_note].mean()
        print(f"{name:10} left out: hit@3 {hit:.1%}, false injections {false:.1%}")
    prompt_weights, weights, bias = trained_on(sets != "")
    return {
        "model": rows[0]["model"],
        "threshold": round(threshold, 3),
        "bias": round(bias, 3),
        "weights": dict(zip(rows[0]["features"], weights.round(3).tolist())),
        "prompt_weights": prompt_weights.round(3).tolist(),
    }


def main():
    with installed(minimal=False) as user:
        os.environ.clear()
        os.environ.update(user.env)
        sys.path.append(str(next(user.claude.glob("lstack/env/lib/*/site-packages"))))
        rows = [row for name in TUNING_SETS for row in examples(user, name)]
        import numpy

        from lstack.memory.relevance import CALIBRATION

        fitted = fit(numpy, rows)
    Path(CALIBRATION).write_text(
        "{\n" + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in fitted.items()) + "\n}\n"
    )


if __name__ == "__main__":
    main()
