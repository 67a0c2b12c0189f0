"""slender-bench's CUDA branches, which otherwise run only on a card."""

import unittest

from programs import BIN, ProgramTest

# At their tiny sizes, the other shapes of these kinds would repeat the same work.
REPEATS = (
    "(conv|sweep)/(28x32|32x|16x|8x)|block/(28|32|16)x|erank/128x(16|32|128|256|512)/|standard"
)
KINDS = """adamw attention batchnorm block ceiling conv copy cross_entropy dense dim dropout
    embedding erank gelu head ladder layernorm matmul neighbours pooling softmax step sum
    sweep""".split()


@unittest.skipUnless((BIN / "slender-bench-emulated").exists(), "it was not built")
class EmulatedBenchTest(ProgramTest):
    def test_each_kind_is_verified_and_nothing_is_timed(self):
        output = self.json_of(f"--benchmark_filter=-{REPEATS}", program="slender-bench-emulated")
        verified = []
        for run in output["benchmarks"]:
            self.assertEqual(run["real_time"], 0)
            if run["error_message"] == "skipped: verified":
                verified.append(run["name"])
            else:
                self.assertIn("real data", run["error_message"], run["name"])
        self.assertLessEqual(set(KINDS), {name.split("/")[0] for name in verified})
        self.assertTrue(any("peer:gesvdj" in name for name in verified))
        self.assertIn("ceiling/bf16/manual_time", verified)

    def test_a_filter_that_selects_nothing_is_refused(self):
        arguments = ["--benchmark_filter=^no-such-kind/"]
        self.assert_refused(arguments, "no benchmark", program="slender-bench-emulated")


if __name__ == "__main__":
    unittest.main()
