import functools
import http.server
import threading
import unittest

from programs import ProgramTest, idx_files, write_files


class CatalogTest(ProgramTest):
    def test_a_missing_set_says_which_files_to_put_where(self):
        for command in [["train", "--dataset", "cifar10"], ["data", "fetch", "cifar10"]]:
            self.assert_refused(command, "cifar-10-binary.tar.gz", "cache/slender/cifar10")
        self.assert_refused(["train", "--dataset=cifar10", "--no-download"], "downloads are off")

    def test_a_mirror_with_other_contents_is_not_believed(self):
        write_files(self.folder / "served/cifar10", {"cifar-10-binary.tar.gz": b"<html>"})
        handler = functools.partial(
            http.server.SimpleHTTPRequestHandler, directory=self.folder / "served"
        )
        with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            mirror = f"--mirror=http://127.0.0.1:{server.server_port}"
            self.assert_refused(["data", "fetch", "cifar10", mirror], "SHA-256 is wrong")
        self.assertEqual([p for p in (self.folder / "cache").rglob("*") if p.is_file()], [])

    def test_a_set_at_hand_is_not_fetched_again(self):
        write_files(self.folder / "mine/mnist", idx_files())
        result = self.json_of("data", "fetch", "mnist", "--data-dir", "mine")
        self.assertEqual(result["path"], "mine/mnist")


if __name__ == "__main__":
    unittest.main()
