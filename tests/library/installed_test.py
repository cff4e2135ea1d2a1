"""Installs the build into a scratch folder, and uses it from there in each language."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
SCRATCH = tempfile.TemporaryDirectory()
WORK = Path(SCRATCH.name)
PREFIX = WORK / "prefix"
SHARE = PREFIX / "share/blitray"
EXAMPLES = SHARE / "examples"
RELEASE = WORK / "release"
JNA = "/usr/share/java/jna.jar"
FOLLOWED = (
    "collider 0: a texture of 64 x 64, whose last texel is #dcdcdcff\n"
    "collider 1: a texture of 7 x 3, whose last texel is #f0c8d8ff\n"
)
ENVIRONMENT = dict(os.environ, POCL_CACHE_DIR=str(WORK / "pocl"))


def run(*command, fails=False, **more):
    result = subprocess.run(command, cwd=WORK, env=ENVIRONMENT | more, capture_output=True, text=True, timeout=600)
    assert (result.returncode != 0) == fails, f"{command}\n{result.stdout}{result.stderr}"
    return result.stderr if fails else result.stdout


def needs(*programs):
    return unittest.skipUnless(all(shutil.which(p) or Path(p).exists() for p in programs), f"needs {programs}")


def setUpModule():
    run("cmake", "--install", os.environ["BLITRAY_BUILD"], "--prefix", PREFIX)
    libraries = next(PREFIX.glob("**/libblitray.so.0")).parent
    del ENVIRONMENT["BLITRAY_LIBRARY"]
    ENVIRONMENT["LD_LIBRARY_PATH"] = str(libraries)
    ENVIRONMENT["PKG_CONFIG_PATH"] = str(libraries / "pkgconfig")
    ENVIRONMENT["PATH"] = f"{PREFIX / 'bin'}:{os.environ['PATH']}"
    run("blitray", "render", EXAMPLES / "spheres.toml", "--device", "cpu", "-o", "toml.pfm")


def structs():
    return json.loads(run("blitray", "layout", "--format", "json"))["structs"]


def layout_lines():
    lines = set()
    for name, struct in structs().items():
        lines.add(f"{name} {struct['size']}")
        lines |= {f"{name}.{field} {f['offset']} {f['size']}" for field, f in struct["fields"].items()}
    return lines


def assertions(error=0):
    """Source that only compiles if the compiler agrees with the library."""
    facts = []
    for name, struct in structs().items():
        facts.append(f"sizeof({name}) == {struct['size']}")
        for field, f in struct["fields"].items():
            facts.append(f"__builtin_offsetof({name}, {field}) == {f['offset'] + error}")
            facts.append(f"sizeof((({name}*)0)->{field}) == {f['size']}")
    checks = "".join(f"typedef char fact{i}[{fact} ? 1 : -1];\n" for i, fact in enumerate(facts))
    return '#include "structs.h"\n#include "kernels/layout.h"\n' + checks


def build_examples():
    run("cmake", "-S", EXAMPLES, "-B", "examples", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={PREFIX}")
    run("ninja", "-C", "examples")


class Programs(unittest.TestCase):
    def assert_renders_the_scene(self, *command):
        (WORK / "out.pfm").unlink(missing_ok=True)
        run(*command, "out.pfm", "cpu")
        self.assertTrue((WORK / "out.pfm").read_bytes() == (WORK / "toml.pfm").read_bytes())


class Installed(Programs):
    def test_exports_just_the_functions_of_the_header(self):
        symbols = run("nm", "-D", "--defined-only", f"{ENVIRONMENT['LD_LIBRARY_PATH']}/libblitray.so.0")
        declared = re.findall(r"BLITRAY_API [^(]*\b(blitray_\w+)\(", (PREFIX / "include/blitray/blitray.h").read_text())
        self.assertEqual({line.split()[-1] for line in symbols.splitlines()}, set(declared))

    def test_c99_through_pkg_config(self):
        flags = run("pkg-config", "--cflags", "--libs", "blitray").split()
        run("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", *EXAMPLES.glob("c/*.c"), *flags, "-o", "spheres")
        self.assert_renders_the_scene("./spheres")

    def test_c_through_find_package(self):
        build_examples()
        self.assert_renders_the_scene("examples/spheres")

    def test_python(self):
        self.assert_renders_the_scene(sys.executable, EXAMPLES / "python/spheres.py")

    @needs("mcs", "mono")
    def test_csharp(self):
        sources = [EXAMPLES / "csharp/Spheres.cs", HERE / "Probe.cs", *SHARE.glob("csharp/*.cs")]
        for main in ("Spheres", "Probe"):
            run("mcs", "-warnaserror", *sources, f"-main:{main}", f"-out:{main}.exe")
        self.assert_renders_the_scene("mono", "Spheres.exe")
        self.assertEqual(set(run("mono", "Probe.exe").splitlines()), layout_lines())

        stale = (SHARE / "csharp/Structs.cs").read_text().replace("public float Radius;", "public double Radius;", 1)
        (WORK / "Stale.cs").write_text(stale)
        run("mcs", "Stale.cs", *(s for s in sources if s.name not in ("Structs.cs", "Probe.cs")), "-out:Stale.exe")
        self.assertIn("blitray_collider.radius has 4 bytes at offset 20", run("mono", "Stale.exe", fails=True))

    @needs("javac", JNA)
    def test_java(self):
        sources = [EXAMPLES / "java/Spheres.java", HERE / "Probe.java", *SHARE.glob("java/blitray/*.java")]
        run("javac", "-Xlint:all,-path", "-Werror", "-cp", JNA, "-d", "classes", *sources)
        java = ["java", "-cp", f"{JNA}:classes"]
        self.assert_renders_the_scene(*java, "Spheres")
        self.assertEqual(set(run(*java, "Probe").splitlines()), layout_lines())

        stale = (SHARE / "java/blitray/Structs.java").read_text().replace('"radius", 20,', '"radius", 32,')
        (WORK / "Structs.java").write_text(stale)
        run("javac", "-d", "classes", "Structs.java")
        self.assertIn("blitray_collider.radius has 4 bytes at offset 20", run(*java, "Spheres", fails=True))

    @needs("/etc/OpenCL/vendors/pocl.icd")
    def test_opencl(self):
        build_examples()
        kernel = (EXAMPLES / "opencl/follow.cl").read_text()
        follow = ["examples/follow", "checked.cl", PREFIX / "include/blitray"]
        (WORK / "checked.cl").write_text(assertions() + kernel)
        self.assertEqual(run(*follow), FOLLOWED)
        (WORK / "checked.cl").write_text(assertions(error=4) + kernel)
        self.assertIn("errors generated", run(*follow, fails=True))

    def assert_agrees_on_the_layout(self, file, *compiler):
        for error in (0, 4):
            (WORK / file).write_text(assertions(error))
            run(*compiler, "-I", PREFIX / "include/blitray", file, fails=error != 0)

    def test_layout_in_gcc(self):
        self.assert_agrees_on_the_layout("layout.cpp", "g++", "-fsyntax-only")

    @needs("clang++")
    def test_layout_in_clang(self):
        self.assert_agrees_on_the_layout("layout.cpp", "clang++", "-fsyntax-only")

    @needs("nvcc")
    def test_layout_in_nvcc(self):
        self.assert_agrees_on_the_layout("layout.cu", "nvcc", "--ptx")

    def test_bash_completes_commands_flags_and_values(self):
        script = PREFIX / "share/bash-completion/completions/blitray"
        cases = {
            "la": "layout",
            "render --boun": "--bounces",
            "render a --device cu": "cuda",
            "render --aov v": "variance volume",
        }
        for words, expected in cases.items():
            line = f"COMP_WORDS=(blitray {words}); COMP_CWORD={len(words.split())}"
            completed = run("bash", "-c", f". {script}; {line}; _blitray blitray; echo ${{COMPREPLY[@]}}")
            self.assertEqual(completed.strip(), expected)


class Released(Programs):
    """Programs that are built from the headers, bindings and examples of release 0.1.0, with today's library.

    The archive was made from that release, and never changes.
    """

    @classmethod
    def setUpClass(cls):
        with tarfile.open(HERE / "release-0.1.0.tar.xz") as archive:
            archive.extractall(RELEASE)

    def compile_c(self, *sources):
        library = f"{ENVIRONMENT['LD_LIBRARY_PATH']}/libblitray.so.0"
        run("cc", "-I", RELEASE / "include", RELEASE / "examples/c/scene.c", *sources, library, "-o", "released")

    def test_c(self):
        self.compile_c(RELEASE / "examples/c/spheres.c")
        self.assert_renders_the_scene("./released")

    @needs("/etc/OpenCL/vendors/pocl.icd")
    def test_opencl(self):
        self.compile_c(RELEASE / "examples/opencl/follow.c", "-lOpenCL")
        self.assertEqual(
            run("./released", RELEASE / "examples/opencl/follow.cl", RELEASE / "include/blitray"), FOLLOWED
        )

    @needs("mcs", "mono")
    def test_csharp(self):
        run("mcs", RELEASE / "examples/csharp/Spheres.cs", *RELEASE.glob("csharp/*.cs"), "-out:Released.exe")
        self.assert_renders_the_scene("mono", "Released.exe")

    @needs("javac", JNA)
    def test_java(self):
        sources = [RELEASE / "examples/java/Spheres.java", *RELEASE.glob("java/blitray/*.java")]
        run("javac", "-cp", JNA, "-d", "released-classes", *sources)
        self.assert_renders_the_scene("java", "-cp", f"{JNA}:released-classes", "Spheres")

    def test_python(self):
        script = RELEASE / "examples/python/spheres.py"
        self.assert_renders_the_scene("env", f"PYTHONPATH={RELEASE / 'python'}", sys.executable, script)

    def test_the_device_structs_are_laid_out_as_they_were(self):
        released = json.loads((RELEASE / "layout.json").read_text())["structs"]
        of_device = {name: struct for name, struct in released.items() if name.startswith("Blitray")}
        self.assertEqual({name: struct for name, struct in structs().items() if name.startswith("Blitray")}, of_device)

    def test_the_packed_arrays_are_what_they_were(self):
        run(sys.executable, RELEASE / "packed/dump.py", WORK, PYTHONPATH=str(RELEASE / "python"))
        files = list(RELEASE.glob("packed/*.bin"))
        self.assertEqual(len(files), 9)
        for file in files:
            then, now = (np.fromfile(path, np.int32).astype(np.int64) for path in (file, WORK / file.name))
            # Another C library may round a sine differently. Indices and flags are below every normal float.
            tolerance = np.where(abs(then) > 1 << 23, 2, 0)
            self.assertEqual(then.shape, now.shape, file.name)
            self.assertEqual(np.flatnonzero(abs(then - now) > tolerance).tolist(), [], file.name)


if __name__ == "__main__":
    unittest.main()
