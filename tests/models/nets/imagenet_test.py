import json
import unittest
from pathlib import Path

from programs import ProgramTest

# bench/peers/check_imagenet.py writes it, and checks the other ten architectures too.
RECORDED = json.loads((Path(__file__).parent / "torchvision_logits.json").read_text())


class ImagenetTest(ProgramTest):
    def test_one_of_each_family_gives_the_logits_that_torchvision_does(self):
        for architecture, expected in RECORDED.items():
            with self.subTest(architecture):
                logits = json.loads(self.output_of(architecture, "w", program="imagenet-logits"))
                size = max(map(abs, expected))
                for found, wanted in zip(logits, expected, strict=False):
                    self.assertLess(abs(found - wanted), 1e-4 * size)


if __name__ == "__main__":
    unittest.main()
