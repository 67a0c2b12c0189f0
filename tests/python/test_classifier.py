import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import slender
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

STORED = Path(__file__).parents[1] / "models/apps"
QUICK = {"target_rank": 2, "epochs": 4, "hidden": [24], "threads": 1, "device": "cpu"}
# Few steps, since the program may use other vector instructions and rounding errors grow.
FEW_STEPS = ["--target-rank=2", "--max-steps=5", "--seed=3"]


def test_scikit_learns_checks_pass():
    classifier = slender.RankClassifier(epochs=3, hidden=[16], learning_rate=0.01, threads=1)
    results = check_estimator(classifier, on_fail=None)
    failed = {
        each["check_name"]: each["exception"] for each in results if each["status"] == "failed"
    }
    assert not failed
    assert sum(each["status"] == "passed" for each in results) > 45


def assert_trains_as_the_program(program, x, y, file, *flags, groups=None, **settings):
    expected = program("train", "--dataset", file, "--out=run", *FEW_STEPS, *flags)
    ours = slender.RankClassifier(
        2, max_steps=5, random_state=3, threads=1, device="cpu", **settings
    )
    ours.fit(x, y, groups)
    for key in ["classes", "train_size", "val_size", "test_size", "width", "method"]:
        assert ours.result_[key] == expected[key]
    for key in ["train_loss", "erank", "eq3_rank"]:
        assert ours.result_[key] == pytest.approx(expected[key], rel=1e-3)

    ours.save(Path(file).parent / "saved")
    predicted = program("predict", "saved", file)
    assert list(map(str, ours.predict(x))) == predicted["predictions"]
    np.testing.assert_allclose(ours.predict_proba(x).max(1), predicted["probabilities"], rtol=1e-4)
    program("embed", "saved", file, "--dims=2", "--out=z.npy")
    z = ours.set_params(n_components=2).transform(x)
    np.testing.assert_allclose(z, np.load(Path(file).parent / "z.npy"), atol=1e-4)
    return ours


def test_a_frame_trains_as_its_file_does(untidy, program, tmp_path):
    frame, y = untidy
    nests = np.arange(len(frame)) // 4
    frame.assign(species=y, nest=nests).to_csv(tmp_path / "x.csv", index=False)
    flags = ["--label=species", "--group=nest"]
    assert_trains_as_the_program(program, frame, y, tmp_path / "x.csv", *flags, groups=nests)
    assert (tmp_path / "saved/split.csv").read_text() == (tmp_path / "run/split.csv").read_text()


def test_an_array_trains_as_its_file_does(curved, program, tmp_path):
    y = (curved[:, 0] > 0) * 7
    curved[:, 1] += 1e9
    np.savez(tmp_path / "x.npz", x=curved, y=y)
    assert_trains_as_the_program(program, curved, y, tmp_path / "x.npz")


def test_images_train_as_their_file_does(program, tmp_path):
    images = np.random.default_rng(0).integers(256, size=(60, 3, 8, 6), dtype=np.uint8)
    y = np.arange(60) % 2
    np.savez(tmp_path / "x.npz", x=images, y=y)
    flags = ["--model=cnn", "--hidden=4,8"]
    settings = {"model": "cnn", "hidden": (4, 8)}
    assert_trains_as_the_program(program, images, y, tmp_path / "x.npz", *flags, **settings)


def test_an_untidy_frame_is_learnt_at_the_rank_that_was_asked_for(untidy, capsys):
    frame, y = untidy
    with pytest.warns(slender.Note) as notes:
        fitted = slender.RankClassifier(2, epochs=12, hidden=[32], verbose=True).fit(frame, y)
    assert any("(id) is an index" in str(note.message) for note in notes)
    assert notes[0].filename == __file__
    assert "Epoch 12/12" in capsys.readouterr().err
    assert fitted.score(frame, y) > 0.95
    assert slender.erank(fitted.transform(frame)) == pytest.approx(2, rel=0.15)

    expected = fitted.predict_proba(frame)
    for same in [frame[frame.columns[::-1]].assign(extra=1), frame.to_numpy()]:
        np.testing.assert_array_equal(fitted.predict_proba(same), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(frame), expected)
    with pytest.warns(slender.Note, match="'west' are new"):
        assert len(fitted.predict(frame[:1].assign(island="west"))) == 1
    with pytest.raises(ValueError, match="no column 'depth'"):
        fitted.predict(frame.drop(columns="depth"))


def test_probabilities_follow_the_shares_and_other_units_are_refused(tmp_path):
    random = np.random.default_rng(0)
    y = random.random(3000) < 0.05
    x = pd.DataFrame({"height": random.normal(170 + 12 * y, 10), "noise": random.normal(size=3000)})
    fitted = slender.RankClassifier(**QUICK | {"epochs": 12}).fit(x, y)
    chances = fitted.predict_proba(x)[:, 1]
    assert chances.mean() == pytest.approx(y.mean(), rel=0.25)
    assert (fitted.predict(x, balanced=True) == (chances > y.mean())).mean() > 0.99

    metres = x.assign(height=x["height"] / 100)
    for method in [fitted.predict, fitted.predict_proba, fitted.transform]:
        with pytest.raises(ValueError, match=r"'height'.*extrapolate"):
            method(metres)
    with pytest.warns(slender.Note, match="2 of 3002 samples"):
        fitted.predict(pd.concat([x, metres[:2]]))
    fitted.save(tmp_path)
    assert len(slender.load(tmp_path, extrapolate=True).predict(metres)) == 3000


def test_numbers_are_categories_by_their_dtype_or_by_request():
    random = np.random.default_rng(0)
    codes, answers = random.integers(40, size=600), random.integers(2, size=40)
    frame = pd.DataFrame({"postcode": 10000 + 7 * codes, "noise": random.normal(size=600)})
    typed = slender.RankClassifier(**QUICK).fit(
        frame.astype({"postcode": "category"}), answers[codes]
    )
    asked = slender.RankClassifier(**QUICK, categorical=["postcode"], drop="noise")
    asked.fit(frame, answers[codes])
    assert [each["role"] for each in asked.result_["columns"]] == ["category", "ignored", "label"]
    for fitted in [typed, asked]:
        assert fitted.score(frame, answers[codes]) > 0.9
    with pytest.raises(ValueError, match="data frame"):
        asked.fit(frame.to_numpy(), answers[codes])


def test_a_feature_may_have_a_labels_name(curved):
    frame = pd.DataFrame(curved[:, :4], columns=["x", "y", "label", "class"])
    fitted = slender.RankClassifier(**QUICK).fit(frame, frame["label"] > 0)
    assert fitted.score(frame, frame["label"] > 0) > 0.9
    assert fitted.classes_.dtype == bool


def test_it_is_a_step_of_a_pipeline_in_a_parallel_search(curved):
    y = curved[:, 0] > 0
    step = slender.RankClassifier(**QUICK, n_components=2, dropout=0.2)
    assert clone(step).get_params()["dropout"] == 0.2
    pipeline = make_pipeline(step, LogisticRegression()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"rankclassifier__lambda_": [0.5, 1]}, cv=2, n_jobs=2)
    assert search.fit(curved, y).best_score_ > 0.85
    assert (
        search.best_estimator_[0].result_["lambda"]
        == search.best_params_["rankclassifier__lambda_"]
    )


@pytest.mark.parametrize("version", ["version-1", "version-2", "version-3"])
def test_stored_runs_predict_what_the_program_did(version):
    loaded = slender.load(STORED / version / "finished")
    flowers = pd.read_csv(STORED / version / "flowers.csv")
    expected = json.loads((STORED / version / "predictions.json").read_text())
    for x in [flowers, flowers[list("abcd")].to_numpy()]:
        assert list(loaded.predict(x)) == expected["predictions"]
        np.testing.assert_allclose(loaded.predict_proba(x).max(1), expected["probabilities"], 1e-5)
    again = clone(loaded).fit(flowers[list("abcd")], flowers["label"])
    assert again.result_["method"] == loaded.result_["method"]


def test_a_saved_run_is_never_overwritten_and_a_damaged_one_is_refused(curved, tmp_path):
    fitted = slender.RankClassifier(**QUICK).fit(curved, (curved[:, 0] > 0) + 9)
    fitted.save(tmp_path)
    np.testing.assert_array_equal(slender.load(tmp_path).predict(curved), fitted.predict(curved))
    with pytest.raises(FileExistsError):
        fitted.save(tmp_path)
    model = tmp_path / "model.safetensors"
    model.write_bytes(model.read_bytes()[:-4] + b"oops")
    with pytest.raises(ValueError, match="checksum"):
        slender.load(tmp_path)
    with pytest.raises(ValueError, match="holds no model"):
        slender.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"epoks": 3}, "'epoks' is not a setting"),
        ({"target_rank": 0}, "`target_rank`: '0' is not a number from 1"),
        ({"target_rank": 30, "batch_size": 8}, "has rank 7 at most"),
        ({"model": "cnn"}, "needs images"),
        ({"test": "other.csv"}, "a setting for files"),
    ],
)
def test_bad_settings_are_refused(curved, settings, cause):
    with pytest.raises(ValueError, match=cause):
        slender.RankClassifier(**settings).fit(curved, curved[:, 0] > 0)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["a", None, "b"], "NaN or None at row 1"),
        (np.array(["a", 1, "b"], object), "mix numbers and texts"),
        ([0.5, 1, 2], "continuous"),
        (["setosa", "Setosa", "other"], "one class\\? Spell them alike"),
    ],
)
def test_bad_labels_are_refused(curved, labels, cause):
    with pytest.raises(ValueError, match=cause):
        slender.RankClassifier().fit(curved, np.tile(labels, 200))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_first_huge_value_is_named_and_a_gap_is_none(dtype):
    x = np.random.default_rng(0).standard_normal((20_000, 8)).astype(dtype)
    x[3, 1] = np.nan
    encoder = slender.RankEncoder(**QUICK | {"threads": 2}).fit(x[:200])
    assert np.isfinite(encoder.transform(x)).all()
    x[[9_000, 15_000], 2] = -2e30, np.inf
    with pytest.raises(ValueError, match=r"X\[9000\] holds an infinity"):
        encoder.transform(x)
    with pytest.raises(ValueError, match=r"X\[5000\] holds an infinity"):
        encoder.fit(x[10_000:])


def test_weights_are_not_taken_for_groups(curved):
    with pytest.raises(ValueError, match="look like weights"):
        slender.RankClassifier(2, max_steps=1).fit(curved, curved[:, 0] > 0, abs(curved[:, 1]))


def test_numbered_columns_are_matched_or_refused(curved):
    frame, y = pd.DataFrame(curved[:, :4]), curved[:, 0] > 0
    turned = frame[[3, 2, 1, 0]]
    fitted = slender.RankClassifier(2, max_steps=5).fit(turned, y)
    for x in [frame, turned.to_numpy()]:
        np.testing.assert_allclose(fitted.transform(x), fitted.transform(turned), atol=1e-5)
    with pytest.raises(ValueError, match="numbered out of order"):
        fitted.fit(frame, y).predict(turned)
