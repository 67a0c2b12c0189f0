import subprocess
import unittest
from pathlib import Path

from programs import BIN, ProgramTest


class InstallTest(ProgramTest):
    def succeed(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_an_installation_trains_and_an_outside_program_builds_against_it(self):
        prefix = self.folder / "prefix"
        self.succeed("cmake", "--install", BIN.parent, "--prefix", prefix)
        train = [prefix / "bin/slender", "train", "--dataset=synthetic", "--epochs=1"]
        self.assertIn("test accuracy", self.succeed(*train))

        source = Path(__file__).parent / "outside"
        self.succeed("cmake", "-GNinja", "-S", source, "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.succeed("cmake", "--build", "b")
        self.assertIn("loss 0.0", self.succeed("b/rings"))


if __name__ == "__main__":
    unittest.main()
