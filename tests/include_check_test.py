"""The check of includes passes on the project, and catches a header that points the wrong way."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def check(root):
    command = [sys.executable, ROOT / "tools/check_includes.py"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert (result.returncode != 0) == bool(result.stderr)
    return result.stderr.strip()


def check_one(file, include, header):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in ((file, f"#pragma once\n#include {include}\n"), (header, "")):
            (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
            (Path(folder) / name).write_text(text)
        return check(folder)


class Includes(unittest.TestCase):
    def test_the_project_has_none_that_point_the_wrong_way(self):
        self.assertEqual(check(ROOT), "")

    def test_a_wrong_one_is_found_however_it_is_spelt(self):
        for include in ('"session/b.h"', "<session/b.h>", '"../session/b.h"', '"src/session/b.h"'):
            self.assertEqual(
                check_one("src/pack/a.h", include, "src/session/b.h"),
                "src/pack/a.h:2: src/pack may not include src/session/b.h",
            )
        self.assertEqual(check_one("src/session/a.h", '"pack/b.h"', "src/pack/b.h"), "")

    def test_trees_stay_with_the_device(self):
        self.assertIn("may not", check_one("src/film/a.h", '"kernels/bvh/b.h"', "kernels/bvh/b.h"))
        self.assertIn("may not", check_one("kernels/integrator/a.h", '"kernels/bvh/b.h"', "kernels/bvh/b.h"))

    def test_a_new_folder_needs_its_place(self):
        self.assertIn("not in BUILDS_ON", check_one("src/new/a.h", "<vector>", "src/pack/b.h"))


if __name__ == "__main__":
    unittest.main()
