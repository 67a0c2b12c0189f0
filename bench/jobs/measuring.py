"""Dimensions, ranks and profiles, beside the short scripts that people write for them."""

import itertools
import shutil
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from datasets import find
from nets import autocast, erank
from pairing import timer_of
from torch import Tensor, nn

from jobs.workbench import Job, Prepare, Workbench, in_each_precision

# The modules whose outputs `slender profile` measures, besides the input.
PROFILED = {
    "resnet18": ["maxpool", "layer1", "layer2", "layer3", "layer4", "avgpool", "fc"],
    "vgg16": [f"features.{n}" for n in (4, 9, 16, 23, 30)] + [f"classifier.{n}" for n in (1, 4, 6)],
}


def dimension_script(x: np.ndarray) -> None:
    """The neighbours and the three spectra that `dim` reports on, and nothing more."""
    from sklearn.neighbors import NearestNeighbors

    NearestNeighbors(n_neighbors=20, n_jobs=-1).fit(x).kneighbors()
    wide = x.astype(np.float64)
    centred = wide - wide.mean(0)
    for matrix in (wide, centred, centred / centred.std(0)):
        np.linalg.eigvalsh(matrix.T @ matrix)


def dim(interface: str, rows: int, columns: int, bench: Workbench) -> Job:
    x = np.random.default_rng(0).standard_normal((rows, columns), dtype=np.float32)
    peers = {"scikit-learn and NumPy": timer_of(partial(dimension_script, x))}
    if interface == "python":
        import slender

        return Job(timer_of(partial(slender.dimension, x)), peers, "fp64")
    np.save(bench.folder / "x.npy", x)
    return Job(bench.timer("dim", "x.npy", "--json"), peers, "fp64")


def rank_and_gradient(rows: int, columns: int, bench: Workbench) -> Job:
    """With a spectrum over three decades, as IDRR leaves it."""
    import slender.torch

    left, _, right = torch.linalg.svd(torch.randn(rows, columns), full_matrices=False)
    z = (left * torch.logspace(1, -2, len(right)) @ right).to(bench.device).requires_grad_()
    wait = torch.cuda.synchronize if z.is_cuda else lambda: None
    ours = timer_of(lambda: torch.autograd.grad(slender.torch.erank(z), z), wait)
    theirs = timer_of(lambda: torch.autograd.grad(erank(z), z), wait)
    return Job(ours, {"PyTorch eager": theirs}, "fp64")


def rank_of_array(rows: int, columns: int, _bench: Workbench) -> Job:
    import slender

    z = torch.randn(rows, columns)
    peers = {"PyTorch eager": timer_of(partial(erank, z))}
    return Job(timer_of(partial(slender.erank, z.numpy())), peers, "fp64")


def monitor(rows: int, width: int, _bench: Workbench) -> Job:
    """Beside keeping all the batches, for one SVD of the centred rows and one of the raw."""
    import slender.torch

    batches = torch.randn(rows, width).split(256)
    watcher = slender.torch.RankMonitor(width)

    def ours() -> object:
        watcher.reset()
        for z in batches:
            watcher.update(z)
        return watcher.compute()

    def theirs() -> object:
        z = torch.cat(batches)
        return erank(z), torch.linalg.svdvals(z)

    return Job(timer_of(ours), {"PyTorch eager": timer_of(theirs)}, "fp64")


def read_photos(files: list[Path], short_side: int, side: int, threads: int) -> Tensor:
    from PIL import Image
    from torchvision.transforms import functional

    def read(file: Path) -> Any:
        resized = functional.resize(Image.open(file).convert("RGB"), [short_side])
        return np.asarray(functional.center_crop(resized, [side]))

    with ThreadPoolExecutor(threads) as pool:
        return torch.from_numpy(np.stack(list(pool.map(read, files)))).permute(0, 3, 1, 2)


def measure(x: Tensor) -> tuple[float, float, int]:
    """TwoNN, the effective rank and PC-ID, from Gram matrices in float32."""
    x = x.float() - x.float().mean(0)
    gram = x @ x.T
    squares = (gram.diag()[:, None] + gram.diag() - 2 * gram).fill_diagonal_(torch.inf)
    nearest = squares.topk(2, largest=False).values
    twonn = 2 / (nearest[:, 1] / nearest[:, 0]).log().mean()
    singular = torch.linalg.eigvalsh(gram).clamp(1e-12).sqrt()
    shares = singular / singular.sum()
    x /= x.norm(dim=0) + 1e-12
    variances = torch.linalg.eigvalsh(x @ x.T).flip(0).cumsum(0)
    pc_id = (variances < 0.9 * variances[-1]).sum() + 1
    return float(twonn), float((-shares * shares.log()).sum().exp()), int(pc_id)


def as_rows(output: Tensor) -> Tensor:
    """A view, since the order of a row's values does not matter."""
    return (output.permute(0, 2, 3, 1) if output.dim() == 4 else output).flatten(1)


def profile_script(net: nn.Module, layers: list[str], batches: Any, bf16: bool) -> None:
    kept: dict[str, list[Tensor]] = defaultdict(list)

    def keep(name: str, _module: nn.Module, _inputs: object, output: Tensor) -> None:
        kept[name].append(as_rows(output))

    hooks = [net.get_submodule(name).register_forward_hook(partial(keep, name)) for name in layers]
    with torch.inference_mode():
        for batch in batches:
            with autocast("cpu", bf16):
                net(batch)
        for name in layers:
            measure(torch.cat(kept.pop(name)))
    for hook in hooks:
        hook.remove()


def program_profiles(architecture: str, bench: Workbench) -> Job:
    from safetensors.torch import load_file, save_file
    from torchvision.models import get_model

    files = find("photos", "*.jpg")[:500]
    for file in files:
        shutil.copy(file, bench.folder)
    weights = bench.folder / "weights.safetensors"
    save_file(get_model(architecture).state_dict(), weights)

    def script(bf16: bool) -> None:
        with torch.device("meta"):
            net = get_model(architecture).eval()
        net.load_state_dict(load_file(weights), assign=True)
        net = nn.Sequential(nn.Identity(), net.to(memory_format=torch.channels_last))
        layers = ["0", *(f"1.{name}" for name in PROFILED[architecture])]
        photos = read_photos(files, 256, 224, bench.threads)
        profile_script(net, layers, (some / 64.0 - 2 for some in photos.split(8)), bf16)

    flags = [f"--arch={architecture}", f"--weights={weights}", f"--images={bench.folder}"]
    return Job(bench.timer("profile", *flags, "--json"), in_each_precision("PyTorch eager", script))


def python_profiles(bench: Workbench) -> Job:
    """Both run the same model in PyTorch, so only the measuring differs."""
    import slender.torch
    from torchvision.models import get_model

    net = get_model("resnet18").eval().to(memory_format=torch.channels_last)
    photos = read_photos(find("photos", "*.jpg")[:500], 73, 64, bench.threads)
    batches = (photos / 64.0 - 2).split(50)
    layers = PROFILED["resnet18"]
    ours = timer_of(partial(slender.torch.profile, net, batches, layers=layers))
    theirs = timer_of(partial(profile_script, net, layers, batches, False))
    return Job(ours, {"PyTorch eager": theirs})


def program_reads_photos(bench: Workbench) -> Job:
    """Beside Pillow alone, although `embed` also runs a small network."""
    files = find("photos", "*.jpg")[:500]
    for number, file in enumerate(files):
        folder = bench.folder / "photos" / "ab"[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder)
    bench.run("train", "--dataset=photos", "--image-size=32", "--max-steps=2", "--out=run")
    peers = {"Pillow": timer_of(partial(read_photos, files, 32, 32, bench.threads))}
    return Job(bench.timer("embed", "run", "photos", "--out=z.npy"), peers)


JOBS: dict[str, Prepare] = {
    "program/read/photos": program_reads_photos,
    "python/profile/resnet18": python_profiles,
}
for architecture in PROFILED:
    JOBS[f"program/profile/{architecture}"] = partial(program_profiles, architecture)
for interface, (rows, columns) in itertools.product(
    ["program", "python"], [(3000, 50), (100_000, 3), (1500, 1500)]
):
    JOBS[f"{interface}/dim/{rows}x{columns}"] = partial(dim, interface, rows, columns)
for rows, columns in [(128, 64), (512, 768)]:
    JOBS[f"python/erank/{rows}x{columns}"] = partial(rank_and_gradient, rows, columns)
for rows, columns in [(200, 40), (1024, 128), (50_000, 300), (1500, 1500)]:
    JOBS[f"python/erank-value/{rows}x{columns}"] = partial(rank_of_array, rows, columns)
for rows, columns in [(1024, 128), (20_000, 512)]:
    JOBS[f"python/monitor/{rows}x{columns}"] = partial(monitor, rows, columns)
