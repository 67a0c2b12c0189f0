import csv
import json
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from programs import BIN, ProgramTest, idx_files, write_files

GRID = ["--datasets=synthetic", "--methods=standard,dropout,idrr+dropout", "--seeds=2"]
GRID += ["--epochs=2", "--device=cpu"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
VERSION_1 = Path(__file__).parent / "version-1/experiment"
EMULATED = BIN / "exp-mlp-emulated"
# Small enough for the emulator: one step for each of two seeds.
TINY = ["--datasets=mnist", "--data-dir=data", "--methods=standard", "--seeds=2", "--epochs=1"]


class ExperimentTest(ProgramTest):
    def runs_in(self, name):
        with (self.folder / name / "runs.csv").open() as file:
            rows = list(csv.DictReader(file))
        return [
            {k: v for k, v in row.items() if k not in {"step_ms", "mean_step_ms", "seconds"}}
            for row in rows
        ]

    def stored(self, name):
        return {path: path.read_bytes() for path in (self.folder / name).glob("runs/*.json")}

    def undisturbed(self):
        self.output_of(*GRID, "--out=whole", "--threads=1", program="exp-mlp")
        self.assertEqual(len(self.runs_in("whole")), 6)
        return self.runs_in("whole")

    def under_mpirun(self, *command):
        return subprocess.run(
            [*MPIRUN, *command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=True,
        )

    def test_the_folder_holds_tables_figures_and_a_page_all_marked_as_reduced(self):
        printed = self.output_of(*GRID, "--out=a", program="exp-mlp")
        self.assertIn("Reduced: 2 epochs", printed)
        for name in "report.html runs.csv table1.md table1.csv table3.tex".split():
            self.assertIn("Reduced: 2 epochs", (self.folder / "a" / name).read_text())
        if shutil.which("gnuplot"):
            self.assertIn("Reduced", (self.folder / "a/figures/fig4-ranks.svg").read_text())
            self.assertEqual((self.folder / "a/figures/fig1-pca.pdf").read_bytes()[:4], b"%PDF")

    def test_a_killed_grid_ends_as_an_undisturbed_one(self):
        command = [BIN / "exp-mlp", *GRID, "--out=killed", "--quiet"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL) as grid:
            while not self.stored("killed") and grid.poll() is None:
                time.sleep(0.005)
            grid.kill()
        before = self.stored("killed")
        self.output_of(*GRID, "--out=killed", program="exp-mlp")
        self.assertEqual(self.runs_in("killed"), self.undisturbed())
        self.assertLessEqual(before.items(), self.stored("killed").items())

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is not installed")
    def test_mpirun_shares_the_grid(self):
        done = self.under_mpirun(BIN / "exp-mlp", *GRID, "--out=mpi")
        self.assertIn("process 2 of 2", done.stderr)
        self.assertEqual(self.runs_in("mpi"), self.undisturbed())

    @unittest.skipUnless(shutil.which("mpirun") and EMULATED.exists(), "needs MPI and the emulator")
    def test_two_ranks_on_two_cards_take_one_each(self):
        write_files(self.folder / "data/mnist", idx_files(2))
        self.environment["SLENDER_EMULATED_CARDS"] = "2"
        done = self.under_mpirun(EMULATED, *TINY, "--out=mpi")
        self.assertEqual(done.stderr.count("up to 12 at a time"), 2)
        self.assertEqual([row["device"] for row in self.runs_in("mpi")], ["cuda:0", "cuda:1"])

    @unittest.skipUnless(EMULATED.exists(), "needs the emulator")
    def test_a_slurm_task_takes_its_own_card_and_does_not_move_to_the_cpu_without_one(self):
        write_files(self.folder / "data/mnist", idx_files(2))
        task = {"PROCID": "3", "STEP_NUM_TASKS": "4", "LOCALID": "1"}
        task["STEP_TASKS_PER_NODE"] = "2(x2)"
        self.environment |= {f"SLURM_{key}": value for key, value in task.items()}
        self.environment["SLENDER_EMULATED_CARDS"] = "2"
        done = self.run_program(EMULATED, *TINY, "--out=a")
        self.assertIn("Device: cuda:1", done.stderr)
        plan = (self.folder / "a/plan.json").read_text()
        self.environment["SLENDER_EMULATED_CARDS"] = "0"
        self.assert_refused([*TINY, "--out=a"], "planned for CUDA", program=EMULATED)
        self.assertEqual((self.folder / "a/plan.json").read_text(), plan)

    @unittest.skipUnless(EMULATED.exists(), "needs the emulator")
    def test_ranks_divide_the_cards_although_sbatch_named_gpus_for_each_task(self):
        write_files(self.folder / "data/mnist", idx_files(2))
        rank = {"RANK": "1", "SIZE": "2", "LOCAL_RANK": "1", "LOCAL_SIZE": "2"}
        self.environment |= {f"OMPI_COMM_WORLD_{key}": value for key, value in rank.items()}
        self.environment |= {"SLURM_GPUS_PER_TASK": "1", "SLENDER_EMULATED_CARDS": "2"}
        done = self.run_program(EMULATED, *TINY, "--out=a")
        self.assertEqual(re.findall(r"Device: (\S+)", done.stderr), ["cuda:1"])
        self.assertIn("up to 12 at a time", done.stderr)

    @unittest.skipUnless(EMULATED.exists(), "needs the emulator")
    def test_a_grid_leaves_out_a_faulty_card(self):
        write_files(self.folder / "data/mnist", idx_files(2))
        self.environment |= {"SLENDER_EMULATED_CARDS": "2", "SLENDER_EMULATED_FAULT": "AdamW:0"}
        done = self.run_program(EMULATED, *TINY, "--out=a")
        self.assertIn("cuda:0 failed its self-check", done.stderr)
        self.assertEqual([row["device"] for row in self.runs_in("a")], ["cuda:1", "cuda:1"])
        asked = [*TINY, "--out=b", "--device=cuda"]
        self.assert_refused(asked, "cuda:0 failed its self-check", code=1, program=EMULATED)

        self.environment["CUDA_VISIBLE_DEVICES"] = "0"
        one_of_two = [*TINY, "--out=b", "--share=0/2"]
        self.assert_refused(one_of_two, "self-check", "--device cpu", code=1, program=EMULATED)
        self.output_of(*TINY, "--out=b", program=EMULATED)
        self.assertEqual([row["device"] for row in self.runs_in("b")], ["cpu", "cpu"])

    def test_a_version_1_folder_gives_its_report_and_keeps_its_runs(self):
        shutil.copytree(VERSION_1, self.folder / "a")
        report = self.json_of("report", "a")
        self.assertEqual(report["notice"], "Reduced: 2 epochs instead of 100, 2 seeds.")
        as_it_printed = [["6.8 ± 2.3", "\N{EN DASH}"], ["3.6 ± 1.6", "3.5 to 9.0"]]
        self.assertEqual([row[4:7:2] for row in report["tables"]["table1"]["rows"]], as_it_printed)
        for figure in ["fig1-pca", "fig2-spectra", "fig4-ranks", "curves-1"]:
            self.assertTrue((self.folder / f"a/figures/{figure}.csv").exists())

        before = self.stored("a")
        write_files(self.folder / "set", idx_files())
        same = ["--datasets=set", "--methods=dropout,idrr+dropout", "--seeds=2", "--epochs=2"]
        done = self.run_program("exp-mlp", *same, "--out=a", "--device=cpu")
        self.assertIn("made by other code (0.1.0)", done.stderr)
        self.assertLess(before.items(), self.stored("a").items())

    def test_another_builds_runs_are_not_taken_for_its_own_but_a_report_merges_them(self):
        other = Path(shutil.copy(BIN / "exp-mlp", self.folder))
        with other.open("ab") as file:
            file.write(b"built elsewhere")
        self.output_of(*GRID, "--out=a", "--share=0/2", program="exp-mlp")
        self.output_of(*GRID, "--out=b", "--share=1/2", program=other)
        shutil.copytree(self.folder / "b/runs", self.folder / "a/runs", dirs_exist_ok=True)
        codes = [
            json.loads((self.folder / name / "plan.json").read_text())["code"] for name in "ab"
        ]
        merged = self.json_of("report", "a")
        self.assertEqual(merged["missing"], [])
        self.assertCountEqual(re.findall(r"3 by ([^,)]+)", merged["notice"]), codes)

        before = self.stored("a")
        done = self.run_program("exp-mlp", *GRID, "--out=a")
        self.assertIn(f"made by other code ({codes[1]})", done.stderr)
        self.assertEqual(len(self.stored("a")), 9)
        self.assertLess(before.items(), self.stored("a").items())
        self.assertNotIn("Mixed", self.json_of("report", "a")["notice"])

    def test_a_report_names_the_runs_that_a_job_array_has_not_finished(self):
        array = {"MIN": "1", "MAX": "3", "COUNT": "3", "ID": "2"}
        self.environment |= {f"SLURM_ARRAY_TASK_{key}": value for key, value in array.items()}
        self.output_of(*GRID, "--out=part", program="exp-mlp")
        report = self.json_of("report", "part")
        self.assertIn("4 of 6 runs are missing", report["notice"])
        self.assertIn("dataset synthetic, model mlp, method standard, seed 0", report["missing"])

    def test_other_settings_or_data_neither_mix_in_nor_overwrite(self):
        mine = ["--datasets=set", "--methods=standard", "--seeds=1", "--out=a", "--device=cpu"]
        seen = {}
        for side, epochs in [(6, 1), (6, 2), (5, 2)]:
            write_files(self.folder / "set", idx_files(side))
            self.output_of(*mine, f"--epochs={epochs}", program="exp-mlp")
            self.assertEqual([row["epochs"] for row in self.runs_in("a")], [str(epochs)])
            self.assertLess(seen.items(), self.stored("a").items())
            seen = self.stored("a")
        self.assert_refused(mine, "belongs to exp-mlp", program="exp-cnn")

    def test_a_set_by_name_and_by_path_are_different_runs(self):
        write_files(self.folder / "data/mnist", idx_files())
        flags = ["--methods=standard", "--seeds=1", "--epochs=1", "--out=a", "--data-dir=data"]
        for dataset in ["mnist", "data/mnist"]:
            self.output_of(*flags, f"--datasets={dataset}", program="exp-mlp")
        self.assertEqual(len(self.stored("a")), 2)
        self.assertFalse((self.folder / "a/figures/fig3-curves-mnist.csv").exists())
        self.output_of("train", "--dataset=mnist", "--data-dir=data", "--epochs=1", "--out=r")
        self.assert_refused(["train", "--dataset=data/mnist", "--out=r", "--resume"], "--dataset")

    def test_a_report_replaces_no_file_of_the_user(self):
        write_files(self.folder / "a", {"table1.tex": b"mine", "missing.md": b"mine"})
        self.assert_refused([*GRID, "--out=a"], "would replace a/table1.tex", program="exp-mlp")
        (self.folder / "a/table1.tex").rename(self.folder / "a/mine.tex")
        self.output_of("report", "a")
        for name in ["mine.tex", "missing.md"]:
            self.assertEqual((self.folder / "a" / name).read_text(), "mine")

    def test_without_gnuplot_the_tables_are_written_and_the_figures_come_later(self):
        path = self.environment.pop("PATH")
        self.environment["PATH"] = str(self.folder)
        self.assertFalse(self.json_of(*GRID, "--out=a", program="exp-mlp")["figures_drawn"])
        self.assertTrue((self.folder / "a/table1.md").exists())
        self.environment["PATH"] = path
        drawn = self.json_of("report", "a")["figures_drawn"]
        self.assertEqual(drawn, bool(shutil.which("gnuplot")))

    def test_the_other_experiments_fill_their_tables(self):
        write_files(self.folder / "set", idx_files(8))
        small = ["--datasets=set", "--seeds=1", "--epochs=1", "--device=cpu", "--methods=idrr"]
        for program, table, rows in [
            ("exp-cnn", "table2", 1),
            ("exp-ablation", "table4", 12),
            ("exp-bottleneck", "table5", 6),
        ]:
            with self.subTest(program):
                tables = self.json_of(*small, program=program)["tables"]
                self.assertEqual(len(tables[table]["rows"]), rows)

    def test_the_matched_preset_takes_every_image_and_says_how_it_was_found(self):
        write_files(self.folder / "data/mnist", idx_files(8))
        report = self.json_of(*TINY, "--preset=matched", "--out=a", program="exp-cnn")
        self.assertRegex(report["notice"], "^Reduced: 1 epochs.*found by matching one cell")
        stored = json.loads(next(iter(self.stored("a").values())))
        self.assertEqual(stored["settings"]["representation"], "batchnorm-relu")
        sizes = [stored["result"][f"{part}_size"] for part in ["train", "val", "test"]]
        self.assertEqual(sizes, [83, 7, 30])
        self.assert_refused(["--preset=matched"], "--preset", program="exp-mlp")

    def test_exp_papers_makes_one_page_of_its_parts_and_goes_on_where_it_was(self):
        write_files(self.folder / "data/mnist", idx_files(8))
        small = [
            "--datasets=mnist,mnist",
            "--data-dir=data",
            "--epochs=1",
            "--preset=short",
            "--out=a",
        ]
        self.json_of(*small, "--only=table2", program="exp-papers")
        first = self.stored("a")
        self.assertEqual(len(first), 7)
        tables = self.json_of(*small, "--only=table1,table2", program="exp-papers")["tables"]
        self.assertEqual(self.stored("a") | first, self.stored("a"))
        runs = {row[0]: row[2:] for row in tables["contents"]["rows"]}
        self.assertEqual(runs["table1"], ["35", "1 epochs instead of 100"])
        self.assertEqual(runs["table2"], ["7", "1 epochs instead of 100, 1 seed"])
        self.assertEqual(runs["table4"], ["0", "not run"])
        self.assertEqual([row[3] for row in tables["table2-table2"]["rows"][:2]], ["99.0", "99.1"])
        self.assertEqual(self.json_of("report", "a")["tables"], tables)

    def test_a_shortened_run_refutes_no_claim(self):
        small = ["--datasets=synthetic", "--epochs=1", "--seeds=3"]
        for program, more, table in [
            ("exp-mlp", [], "claims"),
            ("exp-papers", ["--only=table1"], "table1-claims"),
        ]:
            rows = self.json_of(*small, *more, program=program)["tables"][table]["rows"]
            verdicts = {row[1] for row in rows}
            self.assertIn("Not seen in these shortened runs", verdicts)
            self.assertNotIn("Does not hold", verdicts)

    def test_exp_rank_tries_each_approach_at_each_rank_and_trains_dropout_once(self):
        write_files(self.folder / "set", idx_files())
        flags = ["--datasets=set", "--ranks=3,2", "--seeds=1", "--epochs=2", "--hidden=16"]
        tables = self.json_of(*flags, "--out=a", "--device=cpu", program="exp-rank")["tables"]
        self.assertEqual([row[1] for row in tables["ranks"]["rows"]], ["2"] * 4 + ["3"] * 4)
        self.assertEqual(len(self.stored("a")), 7)
        widths = [row["width"] for row in self.runs_in("a") if row["approach"] == "Bottleneck"]
        self.assertEqual(widths, ["2", "3"])
        self.assertEqual({row["recipe"] for row in self.runs_in("a")}, {"practical"})
        self.assertEqual(self.json_of("report", "a")["tables"], tables)

    def test_a_flag_that_an_experiment_would_ignore_is_refused(self):
        self.assert_refused(["--methods=idrr"], "--methods", program="exp-rank")
        self.assert_refused(["--hidden=8"], "--hidden", program="exp-mlp")


if __name__ == "__main__":
    unittest.main()
