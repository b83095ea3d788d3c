"""Our encoder beside sentence-transformers, on one thread: one text in a fresh process, and many in a warm one."""

import json
from statistics import median

from common import BARE_PYTHON, TUNING_SETS, installed, peak_megabytes, recall_set, seconds
from support.user import REPO

LOADERS = {
    "numpy": "bert import Bert; model = Bert(folder)",
    "sentence-transformers": "torch_models import load; model = load(folder, 'embedding', 'cpu')",
}
BULK = (
    "texts = json.load(sys.stdin); start = time.perf_counter(); model.embed(texts); print(time.perf_counter() - start)"
)


def main():
    texts = [note["insight"] for name in TUNING_SETS for note in recall_set(name)["memories"]]
    with installed(minimal=False) as user:
        user.install("--full", PIP_CONSTRAINT=REPO / "tests/constraints.txt")
        user.env.update(OMP_NUM_THREADS="1")
        folder, python = user.json("model", "status")[0]["folder"], str(user.claude / "lstack/env/bin/python")
        for name, loader in LOADERS.items():
            start = f"import json, sys, time; sys.path.append({str(user.claude / 'scripts')!r}); "
            start += f"folder = {folder!r}; from lstack.memory.embeddings.{loader}; "
            cold = [python, "-c", start + "model.embed(['why does the login keep failing?'])"]
            pairs = [(seconds(user, BARE_PYTHON), seconds(user, cold)) for _ in range(3)]
            bulk = float(user.run(python, "-c", start + BULK, stdin=json.dumps(texts)).stdout)
            ratio, taken = median(b / a for a, b in pairs), median(b for _, b in pairs)
            print(f"{name:22} cold {ratio:4.0f}x, {1000 * taken:5.0f} ms, {peak_megabytes(user, cold):4.0f} MB", end="")
            print(f"; bulk {1000 * bulk / len(texts):.1f} ms for each of {len(texts)} notes")


if __name__ == "__main__":
    main()
