"""Compares `slender dim` on a .npy file with DADApy and scikit-dimension."""

import argparse
import json
import subprocess

import numpy as np
import skdim
from dadapy import Data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--program", default="build/bin/slender")
    options = parser.parse_args()
    command = [options.program, "dim", options.file, "--json", "--quiet"]
    ours = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    x = np.load(options.file).astype(np.float64)
    data = Data(x, maxk=20, verbose=False)
    gride = data.return_id_scaling_gride(range_max=16, set_attr=False)[0]

    rows = [
        ("TwoNN, DADApy", ours["twonn"], data.compute_id_2NN(algorithm="base")[0]),
        ("TwoNN, scikit-dimension", ours["twonn"], skdim.id.TwoNN().fit(x).dimension_),
        ("likelihood, DADApy", ours["twonn_likelihood"], data.compute_id_2NN(algorithm="ml")[0]),
        ("MLE, scikit-dimension", ours["mle"], skdim.id.MLE().fit(x).dimension_),
    ]
    rows += [
        (f"Gride {own['neighbour']}, DADApy", own["dimension"], theirs)
        for own, theirs in zip(ours["gride"], gride, strict=False)
    ]
    for name, own, theirs in rows:
        print(f"{name:<26}{own:10.4f}{theirs:10.4f}")


if __name__ == "__main__":
    main()
