import json
import random
import unittest

from files import npy, npz, png
from programs import ProgramTest, idx_files, write_files


class DimensionExperimentsTest(ProgramTest):
    def test_a_report_adds_the_slower_analyses(self):
        draw = random.Random(0)
        (self.folder / "x.npy").write_bytes(npy((300, 3), [draw.random() for _ in range(900)]))
        found = self.json_of("dim", "x.npy", "--report=r")
        self.assertEqual([len(found[key]) for key in ["decimation", "gaussian_control"]], [20, 20])
        self.output_of("report", "r")
        for name in ["fit", "scale", "spectrum"]:
            self.assertGreater(len((self.folder / f"r/figures/{name}.csv").read_text()), 100)

    def test_exp_id_mnist_profiles_every_variant(self):
        write_files(self.folder / "set", idx_files(12))
        flags = ["--datasets=set", "--epochs=1", "--seeds=1", "--methods=standard,idrr"]
        tables = self.json_of(*flags, "--preset=quick", program="exp-id-mnist")["tables"]
        variants = [row[0] for row in tables["profiles"]["rows"]]
        self.assertEqual(variants, ["trained", "luminance 100", "shuffled", "untrained"])
        self.assertEqual(len(tables["methods"]["rows"]), 4)

    def test_exp_id_mnist_holds_out_a_test_part_of_a_users_images(self):
        pixels = list(random.Random(0).randbytes(60 * 144))
        arrays = {"a": npy((60, 12, 12), pixels, "|u1"), "b": npy((60,), [0] * 30 + [1] * 30)}
        (self.folder / "set.npz").write_bytes(npz(arrays))
        flags = ["--datasets=set.npz", "--array=a", "--label=b", "--epochs=1", "--seeds=1"]
        self.output_of(*flags, "--methods=idrr", "--out=e", program="exp-id-mnist")
        runs = [json.loads(path.read_text())["result"] for path in self.folder.glob("e/runs/*")]
        self.assertEqual([run["layers"][0]["rows"] for run in runs if run["layers"]], [12] * 5)

    def test_exp_id_pretrained_runs_every_part_and_withholds_r(self):
        draw = random.Random(0)
        files = {
            f"{name}/{i}_.png": png(4, 2, 8, lambda r, c: draw.randbytes(3))
            for name, count in [("a", 10), ("b", 2)]
            for i in range(count)
        }
        write_files(self.folder / "photos", files)
        self.output_of("resnet18", "w.safetensors", program="imagenet-logits")
        flags = ["--net=resnet18=w.safetensors", "--images=photos", "--datasets=photos"]
        tables = self.json_of(*flags, "--epochs=1", "--out=e", program="exp-id-pretrained")[
            "tables"
        ]
        for number in range(1, 5):
            layers = [row[0] for row in tables[f"layers-{number}"]["rows"]]
            self.assertEqual(
                layers[:3] + layers[-2:], "input maxpool layer1 avgpool output".split()
            )
        self.assertIn("withheld", (self.folder / "e/last-hidden.md").read_text())
        wrong = ["profile", "--arch=resnet34", "--weights=w.safetensors", "--images=photos"]
        self.assert_refused(wrong, "no tensor layer1.2.conv1.weight")

    def test_exp_papers_finds_the_networks_and_fine_tunes_only_vgg16(self):
        draw = random.Random(0)
        files = {f"a/{i}.png": png(4, 2, 8, lambda r, c: draw.randbytes(3)) for i in range(10)}
        write_files(self.folder / "photos", files)
        (self.folder / "w/resnet18").mkdir(parents=True)
        self.output_of("resnet18", "w/resnet18/model.safetensors", program="imagenet-logits")
        flags = ["--only=pretrained", "--classes=photos"]
        self.assert_refused(flags, "need --weights", program="exp-papers")
        tables = self.json_of(*flags, "--weights=w", program="exp-papers")["tables"]
        studies = {row[1] for row in tables["pretrained-each-run"]["rows"]}
        self.assertEqual(studies, {"trained", "random weights", "per class"})
        self.assertEqual(tables["pretrained-last-hidden"]["rows"][0][3:], ["10.9", "18.6"])

    def test_exp_id_pretrained_takes_no_flag_that_it_would_ignore(self):
        for flag in ["--seeds=2", "--methods=idrr", "--image-size=8", "--header=no", "--epochs=2"]:
            arguments = ["--net=resnet18=w.safetensors", "--images=photos", flag]
            self.assert_refused(arguments, flag.split("=")[0], program="exp-id-pretrained")


if __name__ == "__main__":
    unittest.main()
