"""`slender train`, `predict` and `embed`, as scikit-learn estimators."""

import inspect
import json
import operator
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from slender import _jobs, _sklearn
from slender._arrays import as_numpy, plain_numbers
from slender._loading import core
from slender._run import StoredRun, given_array
from slender._tables import (
    add_labels,
    as_frame,
    given_frame,
    names_of,
    one_for_each_row,
    text_of,
    unused_name,
)

# These say where files are and how to read them, and `fit` is given the data itself.
FILE_SETTINGS = "dataset test label task group header decimal array image-size ignore-exif".split()
FILE_SETTINGS += ["data-dir", "mirror"]

Self = TypeVar("Self", bound="RankEstimator")


class RankEstimator(_sklearn.TransformerMixin, _sklearn.BaseEstimator):
    """A network whose representation is trained to a chosen effective rank.

    It is `slender train` on data in memory, and gives the same numbers. X may be a matrix, a stack
    of images or a data frame, with categories, dates and gaps. `fit` holds out a tenth of the rows
    to choose the epoch, and a fifth for the test scores in `result_`. Rows with the same value in
    its `groups`, such as one patient's, stay in one part.

    target_rank: the rank to hold. By default it follows from the data.
    n_components: `transform` gives this many principal components, not the whole representation.
    random_state: the seed of the split, the weights and the batches.
    extrapolate: takes new samples that lie far from the training data, which are else refused.
    verbose: prints a line after each epoch.
    Every other keyword is a flag of `slender train`, such as `test_size=100` for --test-size, or
    `lambda_=2`. None leaves it at its default.

    After `fit`, `result_` has what `train --json` prints. What was left out of the data, or a
    missed target, comes as a warning of the class `slender.Note`.
    """

    TASK: ClassVar[dict[str, str]] = {}  # the flags that choose it
    extrapolate = False  # for a pickle that lacks it

    def __init_subclass__(cls, **options: Any) -> None:
        """So that `help` on each estimator lists the parameters."""
        super().__init_subclass__(**options)
        cls.__doc__ = f"{cls.__doc__}\n\n    {RankEstimator.__doc__}"

    def __init__(
        self,
        target_rank: float | None = None,
        *,
        n_components: int | None = None,
        model: str | None = None,
        method: str | None = None,
        hidden: Sequence[int] | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        random_state: Any = 0,
        device: str = "auto",
        threads: int | None = None,
        extrapolate: bool = False,
        verbose: bool = False,
        **settings: Any,
    ) -> None:
        self.target_rank = target_rank
        self.n_components = n_components
        self.model = model
        self.method = method
        self.hidden = hidden
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.device = device
        self.threads = threads
        self.extrapolate = extrapolate
        self.verbose = verbose
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in NAMED_PARAMETERS} | self._settings

    def set_params(self: Self, **parameters: Any) -> Self:
        """Changes some of the constructor's arguments. `fit` checks them."""
        for name, value in parameters.items():
            if name in NAMED_PARAMETERS:
                setattr(self, name, value)
            else:
                self._settings = self._settings | {name: value}
        return self

    def fit(self: Self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Trains."""
        frame = as_frame(X)
        given, shape = (
            given_array(X, "X") if frame is None else (given_frame(frame, "X"), frame.shape)
        )
        names = [] if frame is None else names_of(frame)
        settings = self._as_flags(is_frame=frame is not None)
        learnt = self._add_y(given, y, shape[0], names)
        if groups is not None:
            given.groups = group_names(one_for_each_row(groups, shape[0], "groups"))

        model = _jobs.run(lambda job: core.train(given, settings, job), self.verbose)
        self._adopt(StoredRun(model), names)
        for name, value in learnt.items():
            setattr(self, name, value)
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """Each sample's representation, or its first `n_components` principal components."""
        if self.n_components is not None:
            self._components(self.n_components)  # refuses a number that the run lacks
        return self._apply(core.Model.embed, X, self.n_components)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """The names of the columns of `transform`."""
        width = self.n_components or self._fitted_run().about["representation_width"]
        prefix = type(self).__name__.lower()
        return np.array([f"{prefix}{column}" for column in range(width)], object)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a run's folder, for `slender.load`, `slender.torch.load` and the program."""
        self._fitted_run().save(folder)

    def __sklearn_is_fitted__(self) -> bool:
        return "_run" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _as_flags(self, is_frame: bool) -> str:
        parameters = self.get_params()
        del parameters["n_components"], parameters["extrapolate"], parameters["verbose"]
        seed = seed_from(parameters.pop("random_state"))
        flags = {name.rstrip("_").replace("_", "-"): value for name, value in parameters.items()}
        for name in flags:
            if name in FILE_SETTINGS:
                raise ValueError(f"'{name}' is a setting for files, and `fit` is given the data")
        for name in ("columns", "categorical", "drop"):
            if flags.get(name) is not None and not is_frame:
                raise ValueError(
                    f"'{name}' takes the names of a data frame's columns, and X has none"
                )
            if flags.get(name) is not None and not isinstance(flags[name], str):
                flags[name] = list(flags[name])
        return _jobs.as_json({"seed": seed} | flags | {"device": str(self.device)} | self.TASK)

    def _add_y(self, given: core.Given, y: Any, rows: int, names: list[str]) -> dict[str, Any]:
        """Returns the attributes that y gives a fitted estimator."""
        return {}

    def _column_of(self, y: Any, rows: int) -> NDArray[Any]:
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None")
        values = as_numpy(y, "y")
        if values.shape == (rows, 1):
            message = "A column-vector y was passed when a 1d array was expected; use y.ravel()"
            warnings.warn(message, _sklearn.DataConversionWarning, stacklevel=4)
            values = values.ravel()
        return one_for_each_row(values, rows, "y")

    def _adopt(self, run: StoredRun, names: list[str]) -> None:
        self._run = run
        self.result_ = json.loads(run.model.result())
        self.n_features_in_ = len(names) or run.input_width()
        if names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _fitted_run(self) -> StoredRun:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise _sklearn.NotFittedError(f"This {name} is not fitted yet; call fit first")
        return self._run

    def _components(self, count: int) -> tuple[NDArray[Any], NDArray[np.float64]]:
        mean, axes = self._fitted_run().model.components()
        if not 1 <= operator.index(count) <= len(axes):
            raise ValueError(f"n_components is {count}, but this run has 1 to {len(axes)}")
        return mean, axes[:count].astype(np.float64)

    def _on_device(
        self, method: Callable[..., NDArray[Any]], *arguments: Any, few_values: bool = False
    ) -> NDArray[Any]:
        run, device = self._fitted_run(), str(self.device)
        return _jobs.run(
            lambda job: method(run.on(device, self.threads, job), *arguments, job),
            shared=True,
            brief=few_values and (device, self.threads) in run.copies,
        )

    def _apply(self, method: Callable[..., NDArray[Any]], X: Any, *options: Any) -> NDArray[Any]:
        names = list(getattr(self, "feature_names_in_", []))
        given = self._fitted_run().given(X, names, type(self).__name__)
        few_values = isinstance(X, np.ndarray) and X.size <= _jobs.FEW_VALUES
        extrapolate = bool(self.extrapolate)
        return self._on_device(method, given, *options, extrapolate, few_values=few_values)


NAMED_PARAMETERS = [
    name for name in inspect.signature(RankEstimator).parameters if name != "settings"
]


class RankClassifier(_sklearn.ClassifierMixin, RankEstimator):
    """Predicts classes, which `classes_` lists after `fit`."""

    TASK: ClassVar = {"task": "classify"}
    classes_: NDArray[Any]

    def predict(self, X: Any, *, balanced: bool = False) -> NDArray[Any]:
        """The likeliest class of each sample; if `balanced`, as if all were equally common."""
        numbers = self._apply(core.Model.classes, X, bool(balanced))
        return np.asarray(self.classes_[numbers[:, 0]])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each sample's probabilities, in the order of `classes_`."""
        return self._apply(core.Model.probabilities, X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the samples that `predict` gets right, from 0 to 1."""
        predicted = self.predict(X)
        right = predicted == one_for_each_row(np.ravel(as_numpy(y, "y")), len(predicted), "y")
        return float(np.average(right, weights=sample_weight))

    def _add_y(self, given: core.Given, y: Any, rows: int, names: list[str]) -> dict[str, Any]:
        labels = self._column_of(y, rows)
        if (
            labels.dtype.kind == "f"
            and not (np.isfinite(labels) & (labels == labels.round())).all()
        ):
            raise ValueError("Unknown label type: y is continuous; use RankRegressor")
        classes = add_labels(given, labels, name_of(y), names)
        if len(classes) < 2:
            raise ValueError(f"y has one class, {classes[0]}, and it takes two to classify")
        return {"classes_": classes}


class RankRegressor(_sklearn.RegressorMixin, RankEstimator):
    """Predicts one measured quantity, which may have any scale."""

    TASK: ClassVar = {"task": "regress"}

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The quantity for each sample, in the units of y."""
        return self._apply(core.Model.numbers, X)[:, 0]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R²: the share of the variance of y that `predict` explains."""
        predicted = self.predict(X)
        true = one_for_each_row(np.ravel(plain_numbers(y, "y")), len(predicted), "y")
        deviations = true - np.average(true, weights=sample_weight)
        errors = np.average((true - predicted) ** 2, weights=sample_weight)
        return float(1 - errors / np.average(deviations**2, weights=sample_weight))

    def _add_y(self, given: core.Given, y: Any, rows: int, names: list[str]) -> dict[str, Any]:
        targets = plain_numbers(self._column_of(y, rows), "y")
        if not np.isfinite(targets).all():
            raise ValueError("Input y contains infinity; drop such rows")
        given.targets = targets.tolist()
        given.label_name = unused_name(name_of(y), names)
        return {}


class RankEncoder(RankEstimator):
    """An autoencoder, for data without labels. `fit` ignores y."""

    TASK: ClassVar = {"label": "none"}

    def inverse_transform(self, Z: Any) -> NDArray[np.float64]:
        """The samples that these rows of `transform` stand for, in the data's own units.

        Images have their channels last, and a table has a column for each category.
        """
        z = plain_numbers(Z, "Z")
        about = self._fitted_run().about
        width = self.n_components or about["representation_width"]
        if z.ndim != 2 or z.shape[1] != width or len(z) == 0 or not np.isfinite(z).all():
            raise ValueError(f"Z has the shape {z.shape}, and not rows of {width} finite numbers")
        if self.n_components is not None:
            mean, axes = self._components(self.n_components)
            z = z @ axes + mean
        whole = plain_numbers(z.astype(np.float32), "Z")
        samples = self._on_device(core.Model.decode, whole)
        return samples.reshape(len(z), *about["sample_shape"])


def group_names(groups: NDArray[Any]) -> list[str]:
    if groups.dtype.kind == "f" and (groups % 1 != 0).any():
        raise ValueError(
            "the third argument of `fit` is `groups`, and these fractions look like weights, which "
            "it does not take; if they do name groups, pass them as text"
        )
    return list(map(text_of, groups.tolist()))


def name_of(y: Any) -> str:
    return str(getattr(y, "name", None) or "label")


def seed_from(random_state: Any) -> Any:
    if isinstance(random_state, np.random.Generator):
        return random_state.integers(2**31)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return (random_state or np.random).randint(2**31)
    return random_state


def classes_named(names: list[str]) -> NDArray[Any]:
    """A run stores its classes as text. They get the type that pandas would read them as."""
    if {name.lower() for name in names} == {"false", "true"}:
        return np.array([name.lower() == "true" for name in names])
    for kind in (int, float):
        try:
            values = [kind(name) for name in names]
        except ValueError:
            continue
        if [text_of(value) for value in values] == names:
            return np.array(values)
    return np.array(names, object)


def load(
    run: str | os.PathLike[str],
    *,
    device: str = "auto",
    threads: int | None = None,
    extrapolate: bool = False,
) -> Any:
    """The fitted estimator of a run's task, from the folder of `slender train --out` or of `save`.

    Its parameters are the run's settings, so `fit` trains the same way on other data. A run with a
    task of the user's own gives one that only transforms.
    """
    stored = StoredRun(core.load(os.fspath(run)))
    config = Path(run, "config.json")
    settings = json.loads(core.settings_in(str(config))) if config.exists() else {}
    parameters: dict[str, Any] = {"extrapolate": extrapolate}
    for name, value in settings.items():
        if name not in [*FILE_SETTINGS, "columns", "threads", "device"]:
            keyword = {"seed": "random_state", "lambda": "lambda_"}.get(name, name)
            parameters[keyword.replace("-", "_")] = value

    kinds = {"classify": RankClassifier, "regress": RankRegressor, "reconstruct": RankEncoder}
    estimator = kinds.get(stored.about["task"], RankEstimator)(device=device, threads=threads)
    estimator.set_params(**parameters)._adopt(stored, stored.about["columns"])
    if isinstance(estimator, RankClassifier):
        estimator.classes_ = classes_named(stored.about["classes"])
    return estimator
