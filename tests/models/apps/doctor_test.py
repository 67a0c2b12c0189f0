import unittest

from programs import ProgramTest


class DoctorTest(ProgramTest):
    def test_the_cpu_and_the_emulated_gpu_pass(self):
        report = self.json_of("doctor", program="slender-emulated")
        self.assertEqual([entry["device"] for entry in report["devices"]], ["cpu", "cuda:0"])
        for entry in report["devices"]:
            self.assertTrue(entry["checks"])
            for check in entry["checks"]:
                self.assertLessEqual(check["error"], check["tolerance"])


if __name__ == "__main__":
    unittest.main()
