"""Times the exact searches of whichever of scikit-learn, faiss and DADApy are installed.

Prints a JSON line for each of the named benchmarks that they apply to, as time_pytorch.py does.
"""

import argparse
import importlib.metadata
import json
import sys
import time
from typing import Any

from datasets import training_samples


def by_scikit_learn(x: Any, k: int) -> None:
    from sklearn.neighbors import NearestNeighbors

    NearestNeighbors(n_neighbors=k, algorithm="brute").fit(x).kneighbors()


def by_faiss(x: Any, k: int) -> None:
    import faiss

    faiss.knn(x, x, k + 1)


def by_dadapy(x: Any, k: int) -> None:
    from dadapy import Data

    Data(x, maxk=k, verbose=False).compute_distances()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    names = [name for name in parser.parse_known_args()[0].names if name.endswith("/10000x784x20")]
    peers = {"scikit-learn": by_scikit_learn, "faiss-cpu": by_faiss, "dadapy": by_dadapy}
    for package, search in peers.items() if names else []:
        try:
            version = importlib.metadata.version(package)
        except importlib.metadata.PackageNotFoundError:
            print(f"{package} is not installed", file=sys.stderr)
            continue
        x = training_samples("fashion-mnist")[0].flatten(1).numpy()
        search(x[:500], 20)
        times = []
        for _ in range(3):
            start = time.perf_counter()
            search(x, 20)
            times.append(1e6 * (time.perf_counter() - start))
        for name in names:
            # The whole of `slender dim` is set against one search alone.
            if name.startswith("neighbours") or package == "scikit-learn":
                print(json.dumps({"name": name, "peer": package, "version": version, "us": times}))


if __name__ == "__main__":
    main()
