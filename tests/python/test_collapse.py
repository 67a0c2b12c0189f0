"""The uncentred rank, its floor, RankMonitor and LiDAR."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import slender
import torch
import torchmetrics
from slender.torch import RankMonitor, RankPenalty, erank
from torch import nn
from torch.nn import functional as F


def exp_entropy(values):
    return torch.special.entr(values / values.sum()).sum().exp()


def rankme(z):
    return exp_entropy(torch.linalg.svdvals(z.double()))


def by_svd(z):
    z = z.double()
    centred, uncentred = torch.linalg.svdvals(z - z.mean(0)), torch.linalg.svdvals(z)
    last = min(100, int((centred > 1e-7 * centred[0]).sum()))
    places = np.arange(last // 10 + 1, last + 1)
    eigenvalues = centred.numpy()[places - 1] ** 2
    return {
        "erank": exp_entropy(centred).item(),
        "rankme": exp_entropy(uncentred).item(),
        "alpha": -np.polyfit(np.log(places), np.log(eigenvalues), 1, w=places**-0.5)[0],
        "srank": torch.searchsorted(uncentred.cumsum(0), 0.99 * uncentred.sum()).item() + 1,
        "dead_share": (z == 0).all(0).double().mean().item(),
    }


def assert_measures(found, z):
    assert {name: float(value) for name, value in found.items()} == pytest.approx(by_svd(z), 1e-4)


def rows(count=500, width=24, seed=0):
    """A power law of exponent 2 whose mean drifts, with two dead units."""
    z = torch.randn(count, width, generator=torch.Generator().manual_seed(seed))
    z = z / torch.arange(1, width + 1) + torch.linspace(0, 1, count)[:, None]
    return z.index_fill(1, torch.tensor([3, 7]), 0)


def fed(monitor, z):
    for batch in z.tensor_split([1, 1, 9, 200]):
        monitor.update(batch)
    return monitor


@pytest.mark.parametrize("shape", [(50, 13), (13, 50)])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_uncentred_rank_and_its_gradient_are_float64s(shape, dtype):
    torch.manual_seed(0)
    z = (torch.randn(shape, dtype=dtype) + 2).requires_grad_()
    (expected,) = torch.autograd.grad(rankme(z), z)
    assert slender.erank(z, center=False) == pytest.approx(rankme(z).item(), 1e-5)
    compiled = torch.compile(erank, fullgraph=True, backend="aot_eager")
    for op in [erank, compiled]:
        rank = op(z, center=False)
        assert rank.item() == pytest.approx(rankme(z).item(), 1e-5)
        assert (torch.autograd.grad(rank, z)[0] - expected).norm() < 1e-4 * expected.norm()


def test_the_floor_charges_below_its_rank_and_nothing_above():
    z = rows(64).requires_grad_()
    assert 3 < rankme(z) < 20
    above = RankPenalty(at_least=3)(z)
    assert above == 0 and not torch.autograd.grad(above, z)[0].any()
    for batch in [z, z[:5]]:
        below = RankPenalty(at_least=20, weight=2)(batch)
        assert below.item() == pytest.approx(2 * (20 / rankme(batch)).log().item(), 1e-5)
    assert RankPenalty(at_least=3)(z * torch.nan).isnan()

    for wrong in [{}, {"target": 4, "at_least": 2}, {"at_least": 0.5}, {"at_least": 25}]:
        with pytest.raises(ValueError):
            RankPenalty(**wrong)(z)


@pytest.mark.parametrize("weight", [0, 1])
def test_the_floor_stops_two_views_from_collapsing(weight):
    torch.manual_seed(0)
    encoder, floor = nn.Linear(20, 12), RankPenalty(at_least=8, weight=weight)
    optimizer = torch.optim.Adam(encoder.parameters(), 0.02)
    for _ in range(150):
        z = F.normalize(encoder(torch.randn(64, 20) + torch.randn(2, 64, 20)), dim=2)
        optimizer.zero_grad()
        (floor(z[0]) - (z[0] * z[1]).sum(1).mean()).backward()
        optimizer.step()
    rank = rankme(F.normalize(encoder(torch.randn(1000, 20) + torch.randn(1000, 20))))
    assert rank > 7.5 if weight else rank < 2


@pytest.mark.parametrize(
    "z",
    [
        rows(),
        rows(300, 130),
        rows(40, 130),
        rows().half(),
        rows().bfloat16(),
        rows()[:, :6] @ rows(6, 200, seed=1),
        1e4 + 0.1 * rows(),
        1e7 + rows().double(),
        1e-20 * rows(),
        1e20 * rows(),
    ],
    ids="plain wide few-rows half bfloat16 low-rank large-mean huge-mean tiny huge".split(),
)
def test_the_monitor_equals_an_svd_of_all_the_rows(z):
    with torch.autocast("cpu", torch.bfloat16):
        assert_measures(fed(RankMonitor(z.shape[1]), z).compute(), z)


def test_alpha_and_dead_share_find_what_was_planted():
    torch.manual_seed(0)
    z = torch.randn(5000, 120) * torch.arange(1, 121) ** -0.75
    assert fed(RankMonitor(120), z).compute()["alpha"] == pytest.approx(1.5, abs=0.03)
    faint = torch.randn(300, 4) * torch.tensor([1, 1, 0.01, 0])
    assert fed(RankMonitor(4), faint).compute()["dead_share"] == 0.25
    assert fed(RankMonitor(4, dead_below=0.1), faint).compute()["dead_share"] == 0.5


def test_the_monitor_with_no_rows_equal_rows_and_a_nan():
    monitor = RankMonitor(24)
    for z in [rows()[:0], rows().index_fill(0, torch.tensor(300), torch.inf)]:
        assert all(value.isnan() for value in fed(monitor, z).compute().values())
    for value in [0, 0.1]:
        monitor.reset()
        found = fed(monitor, torch.full((300, 24), value, dtype=torch.float64)).compute()
        assert [found[name] for name in ["erank", "rankme", "srank"]] == pytest.approx([1, 1, 1])
        assert found["dead_share"] == (value == 0)


def test_the_monitor_takes_tokens_under_a_mask_and_refuses_other_shapes():
    tokens = rows().view(50, 10, 24)
    mask = (torch.arange(10) < torch.arange(50)[:, None] % 11).long()
    assert_measures(RankMonitor(24)(tokens), rows())
    padded = tokens.where(mask[..., None] == 1, torch.nan)
    assert_measures(RankMonitor(24)(padded, mask), tokens[mask == 1])
    for wrong in [(rows()[0],), (rows().T,), (tokens[None],), (tokens, mask.T)]:
        with pytest.raises(ValueError, match="has the shape"):
            RankMonitor(24).update(*wrong)


def test_the_monitor_keeps_no_rows_and_no_graph_and_outlives_a_cast():
    z = rows().requires_grad_()
    model = nn.ModuleList([RankMonitor(24)])
    with torch.inference_mode():
        model[0].update(z[:10])
    size = len(pickle.dumps(model))
    model.to(torch.bfloat16)[0].update(z[10:])
    assert len(pickle.dumps(model)) < size + 100
    assert not model.state_dict()
    assert_measures(copy.deepcopy(model)[0].compute(), rows())


def test_the_monitor_is_a_torchmetrics_metric():
    z = rows()
    collection = torchmetrics.MetricCollection([RankMonitor(24)])
    for batch in z[:300].split(100):
        assert_measures(collection(batch), batch)
    assert_measures(collection.compute(), z[:300])
    collection["RankMonitor"].merge_state(fed(RankMonitor(24), z[300:]))
    assert_measures(collection.compute(), z)


# Process 1 goes without TorchMetrics, and has no rows at first.
WORKER = """
import datetime, sys
rank = int(sys.argv[1])
if rank == 1:
    sys.modules["torchmetrics"] = None
import torch, slender.torch
store = torch.distributed.FileStore("store", 2)
torch.distributed.init_process_group(
    "gloo", store=store, rank=rank, world_size=2, timeout=datetime.timedelta(minutes=10))
z = torch.load("rows.pt")
monitor, local = (slender.torch.RankMonitor(24, sync_on_compute=on) for on in [True, False])
found = []
for shares in [(z[:100], z[:0]), (z[100:150], z[150:])]:
    monitor.update(shares[rank])
    found.append(monitor.compute())
monitor.reset()
monitor.update(z[rank:60:2])
local.update(z[rank::2])
torch.save([*found, monitor.compute(), local.compute()], f"found-{rank}.pt")
torch.distributed.destroy_process_group()
"""


def test_the_monitor_sums_across_two_processes(tmp_path, monkeypatch):
    z = 1e3 + rows()
    torch.save(z, tmp_path / "rows.pt")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, n], cwd=tmp_path) for n in "01"]
    assert [worker.wait() for worker in workers] == [0, 0]
    for rank in range(2):
        readings = torch.load(tmp_path / f"found-{rank}.pt")
        for found, seen in zip(readings, [z[:100], z, z[:60], z[rank::2]], strict=True):
            assert_measures(found, seen)


def views(signal, noise):
    random = np.random.default_rng(0)
    return signal * random.normal(size=(400, 1, 10)) + noise * random.normal(size=(400, 8, 10))


def test_lidar_is_the_entropy_of_the_discriminants_eigenvalues():
    x = views(np.linspace(0, 3, 10), np.linspace(2, 1, 10))
    within = np.mean([np.cov(sample.T) for sample in x], axis=0)
    eigenvalues = scipy.linalg.eigvalsh(np.cov(x.mean(1).T), within)
    expected = exp_entropy(torch.tensor(eigenvalues)).item()
    for same in [x, 1e-9 * x, 1e6 + x, torch.tensor(x).float().requires_grad_()]:
        assert slender.lidar(same) == pytest.approx(expected, 1e-4)


def test_lidar_passes_over_what_only_augmentation_varies():
    x = views(10 * (np.arange(10) < 3), np.where(np.arange(10) < 3, 1, 10))
    assert slender.erank(x[:, 0]) > 9
    assert slender.lidar(x) == pytest.approx(3, abs=0.1)
    assert slender.lidar(views(1, 0)) == pytest.approx(10, abs=0.5)
    assert slender.lidar(views(0, 0)) == 1
    with pytest.warns(slender.Note, match="more samples"):
        slender.lidar(x[:5])
    for wrong in [x[:, 0], x[:, :1], x[:0], x * np.nan]:
        with pytest.raises(ValueError):
            slender.lidar(wrong)


def test_the_pages_examples_run():
    """The block that starts with a comment needs Lightning."""
    page = (Path(__file__).parents[2] / "docs/collapse.md").read_text()
    names = {}
    for code in re.findall(r"```python\n([^#].*?)```", page, re.S):
        exec(code, names)
    assert names["monitor"].compute()["rankme"] > 0.9 * names["floor"].target
