"""Our encoder against sentence-transformers, and the models of the full level."""

import json
import shutil
import textwrap

import pytest

from support import mcp_client
from support.user import REPO, User

TEXTS = [
    "JWT refresh fails when the clocks differ by more than 30 seconds.",
    "def f(x):\n\treturn {'a': x[0] ** 2}  # TODO(me): os.path.join, [MASK] <T>",
    "Le déploiement échoue à Łódź; İstanbul, ΟΔΟΣ, Straße, ﬁ",
    "数据库连接池在高峰期会耗尽。本番環境のデプロイ 배포는 금지",
    "",
    " \t\u00a0\u200b\x07 😀 ",
    "x" * 150 + " short",
    "A sentence that goes on and on, with many words. " * 200,
]


@pytest.fixture
def full_user(newcomer, full_environment):
    assert "(full level)" in newcomer.install_with(full_environment, "--full").stdout
    return newcomer


def in_environment(user, code):
    """Runs code on the private environment's Python, and returns the JSON on its last line."""
    header = f"import json, sys; sys.path.append({str(REPO / 'scripts')!r})\n"
    done = user.run(user.claude / "lstack/env/bin/python", "-", stdin=header + textwrap.dedent(code))
    return json.loads(done.stdout.splitlines()[-1])


def test_our_encoder_and_cross_encoder_agree_with_sentence_transformers(full_user):
    folders = {row["role"]: row["folder"] for row in full_user.json("model", "status") if row["backend"] == "numpy"}
    cosines, differences = in_environment(
        full_user,
        f"""
        from array import array
        from lstack.memory.embeddings import torch_models
        from lstack.memory.embeddings.bert import Bert
        texts, fast, reranker = {TEXTS!r}, {folders["fast"]!r}, {folders["reranker"]!r}
        ours, theirs = Bert(fast).embed(texts), torch_models.load(fast, "embedding", "cpu").embed(texts)
        ours[0] = Bert(fast).embed(texts[:1])[0]  # alone, as a hook embeds it
        cosines = [sum(x * y for x, y in zip(array("f", a), array("f", b))) for a, b in zip(ours, theirs)]
        rerankers = Bert(reranker), torch_models.load(reranker, "cross-encoder", "cpu")
        logits = [one.rerank("why does login fail?", texts[:4]) for one in rerankers]
        print(json.dumps([cosines, [abs(a - b) for a, b in zip(*logits)]]))
        """,
    )
    assert len(cosines) == len(TEXTS) and min(cosines) >= 0.9999
    assert max(differences) < 0.05


def test_a_multilingual_model_serves_search_while_hooks_keep_theirs(full_user):
    user = full_user
    user.load(
        [
            {"key": "pool", "insight": "The database runs out of connections at peak hours."},
            {"key": "font", "insight": "Invoices need a bold font."},
        ]
    )
    assert (
        user.json("model", "install", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")["role"] == "search"
    )
    with mcp_client.connect(user) as server:
        assert server.call("memory_search", query="数据库连接在高峰期耗尽")["results"][0]["key"] == "pool"
    payload = user.payload("UserPromptSubmit", prompt="the database is out of connections")
    hook = user.run(
        "python3",
        "-I",
        "-S",
        "-X",
        "importtime",
        user.claude / "scripts/db.py",
        "hook",
        "UserPromptSubmit",
        stdin=payload,
    )
    assert "pool" in hook.stdout and "numpy" in hook.stderr and "torch" not in hook.stderr
    assert len(user.sql("SELECT DISTINCT model FROM vectors")) == 2
    user.cli("model", "remove", "search")
    assert len(user.sql("SELECT DISTINCT model FROM vectors")) == 1


def test_colbert_reranks_with_a_checkpoint_in_pylates_layout(full_user):
    """The layout of GTE-ModernColBERT-v1, around MiniLM's weights and a seeded projection."""
    user, folder = full_user, full_user.root / "colbert"
    shutil.copytree(user.json("model", "status")[0]["folder"], folder, ignore=shutil.ignore_patterns("1_Pooling"))
    dense = {
        "in_features": 384,
        "out_features": 128,
        "bias": False,
        "activation_function": "torch.nn.modules.linear.Identity",
    }
    modules = [("", "sentence_transformers.models.Transformer"), ("1_Dense", "pylate.models.Dense.Dense")]
    user.write(folder / "1_Dense/config.json", dense)
    user.write(
        folder / "modules.json",
        [{"idx": i, "name": str(i), "path": path, "type": kind} for i, (path, kind) in enumerate(modules)],
    )
    prefixes = {"query_prefix": "[unused0]", "document_prefix": "[unused1]", "query_length": 32, "document_length": 180}
    user.write(
        folder / "config_sentence_transformers.json",
        {"model_type": "ColBERT", "similarity_fn_name": "MaxSim", "skiplist_words": ["."], **prefixes},
    )
    in_environment(
        user,
        f"""
        import torch, safetensors.torch
        torch.manual_seed(0)
        weights = {{"linear.weight": torch.randn(128, 384)}}
        safetensors.torch.save_file(weights, {str(folder / "1_Dense/model.safetensors")!r})
        print(0)
        """,
    )
    user.load(
        [{"key": "a", "insight": "Staging deploys need the VPN."}, {"key": "b", "insight": "Staging is painted green."}]
    )
    query = ("search", "vpn for staging deploys")
    user.cli("model", "remove", "reranker")
    before = [row["score"] for row in user.json(*query)]
    assert user.json("model", "install", folder)["kind"] == "colbert"
    after = user.json(*query)
    assert [row["key"] for row in after] == ["a", "b"]
    assert after[0]["score"] - after[1]["score"] > before[0] - before[1]


def test_a_model_that_needs_the_full_level_says_so(default_user, tmp_path):
    folder = tmp_path / "other"
    default_user.write(folder / "config.json", {"model_type": "xlm-roberta"})
    default_user.write(folder / "model.safetensors", "weights")
    assert "lstack install --full" in default_user.error("model", "install", folder)
    assert "holds no model" in default_user.error("model", "install", tmp_path / "tools")
    assert "no such folder" in default_user.error("model", "install", "./none")


def test_without_a_network_the_install_completes_and_says_what_is_off(tmp_path, environment):
    user = User(tmp_path)
    user.env.update(HF_HOME=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    said = user.install_with(environment).stdout
    assert "(default level)" in said and "could not be downloaded" in said and "lstack model install" in said
    user.add("jwt-skew", "JWT refresh fails on clock skew.")
    answers = [user.prompt("jwt refresh fails") for _ in range(2)]
    assert answers[0].keys == ["jwt-skew"] and ["no model is installed" in one.notice for one in answers] == [
        True,
        False,
    ]
    assert not list((tmp_path / "empty").rglob("*.safetensors"))
