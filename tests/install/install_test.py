"""Installs, packages and fetches TexelDB outside the checkout, and runs the job in app/ on it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["TEXELDB_BUILD"])
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
CMAKE, CC, CXX = (CACHE[f"CMAKE_{name}"] for name in ("COMMAND", "C_COMPILER", "CXX_COMPILER"))
CCACHE = shutil.which("ccache") or ""
BARE_MACHINE = ROOT / "tests/support/bare_machine"
C_AND_CPP_RUNTIMES = r"^lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so"
JOBS = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))

# With the main build's choices, the compile commands are the same and ccache has the objects.
CHOICES = "BUILD_TYPE", "C_COMPILER", "CXX_COMPILER", "CXX_FLAGS"
LIKE_THE_MAIN_BUILD = [
    *("-G", CACHE["CMAKE_GENERATOR"], "--no-warn-unused-cli"),
    *(f"-DCMAKE_{name}={CACHE['CMAKE_' + name]}" for name in CHOICES),
    f"-DTEXELDB_WARNINGS_AS_ERRORS={CACHE['TEXELDB_WARNINGS_AS_ERRORS']}",
]


class Outside(unittest.TestCase):
    """Has a folder outside the checkout, with a copy of app/ and its pack."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.app = shutil.copytree(Path(__file__).parent / "app", cls.folder / "app")
        cls.call(os.environ["TEXELDB_CLI"], "pack", "airports.texel", "airports.csv", "--key=iata")

    @classmethod
    def call(cls, *command, **variables):
        environment = os.environ | {"CCACHE_BASEDIR": cls.folder} | variables
        done = subprocess.run(
            command, cwd=cls.app, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise AssertionError(f"{command} failed:\n{done.stdout[-6000:]}\n{done.stderr}")
        return done.stdout

    @classmethod
    def build(cls, source, build, *options):
        cls.call(CMAKE, "-S", source, "-B", build, *LIKE_THE_MAIN_BUILD, *options)
        cls.call(CMAKE, "--build", build, "--parallel", JOBS)
        return build

    @classmethod
    def copy_source(cls):
        """What git would commit, so that changes are tested before they are committed."""
        copy = cls.folder / "texeldb"
        names = cls.call("git", "-C", ROOT, "ls-files", "-z", "-co", "--exclude-standard")
        for name in names.split("\0"):
            if (ROOT / name).is_file():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, copy / name)
        return copy

    def build_app(self, languages, *options):
        build = self.app / f"build-{self._testMethodName}"
        fixed = f"-DLANGUAGES={languages}", f"-DCCACHE={CCACHE}", "-DPACK=airports.texel"
        return self.build(self.app, build, *fixed, *options)

    def assert_does_the_job(self, program, **variables):
        expected = r"\Akernel: 208\nlookup: US\nquery: 258\nerror: .*no table 'heliports'.*\n\Z"
        self.assertRegex(self.call(program, **variables), expected)


class AnyPrefix:
    """What must work on any installed tree, `self.prefix`."""

    def find(self, languages, *options):
        return self.build_app(languages, f"-DCMAKE_PREFIX_PATH={self.prefix}", *options)

    def test_c_by_find_package(self):
        self.assert_does_the_job(self.find("C") / "job_c")

    def test_cpp_by_find_package_with_components(self):
        build = self.find("CXX", "-DCOMPONENTS=datasets;cli")
        self.assert_does_the_job(build / "job_cpp")
        self.assertEqual(self.call(build / "count_rows"), "3\n")

    def test_pkg_config(self):
        folder = next(self.prefix.rglob("pkgconfig"))

        def flags(*packages):
            words = self.call("pkg-config", "--cflags", "--libs", *packages, PKG_CONFIG_PATH=folder)
            return [*words.split(), f"-Wl,-rpath,{folder.parent}", "-o", "program"]

        self.call(CC, "-DCL_TARGET_OPENCL_VERSION=120", "job.c", *flags("texeldb", "OpenCL"))
        self.assert_does_the_job("./program")
        self.call(CXX, "-std=c++20", "count_rows.cpp", *flags("texeldb-datasets"))
        self.assertEqual(self.call("./program"), "3\n")
        self.call(CC, "reader.c", *flags("texeldb-runtime"))
        self.assertEqual(self.call("./program"), "208\n")

    def test_the_runtime_stands_alone(self):
        build = self.find("C", "-DCOMPONENTS=runtime")
        self.assertNotIn("HDF5", (build / "CMakeCache.txt").read_text())
        loaded = dict(re.findall(r"(\S+) => (\S+)", self.call("ldd", build / "reader")))
        shipped = [build / "reader"]
        for name, path in loaded.items():
            if name.startswith("libtexeldb_runtime.so"):
                shipped.append(Path(path))
            else:
                self.assertRegex(name, C_AND_CPP_RUNTIMES)
        self.call("strip", build / "reader")
        self.assertLess(sum(file.stat().st_size for file in shipped), 5_000_000)
        self.assertEqual(self.call(BARE_MACHINE, build / "reader"), "208\n")

    def test_names_no_folder_that_it_was_built_in(self):
        for file in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            for folder in (ROOT, BUILD, self.folder):
                self.assertNotIn(str(folder), file.read_text(), file)


class Installed(AnyPrefix, Outside):
    """The main build, installed and then moved."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.call(CMAKE, "--install", BUILD, "--prefix", cls.folder / "installed")
        cls.prefix = (cls.folder / "installed").rename(cls.folder / "moved")

    def test_an_unknown_component_is_named(self):
        with self.assertRaisesRegex(AssertionError, "no component 'sounds'"):
            self.find("C", "-DCOMPONENTS=sounds")

    def test_the_examples_are_a_project_of_their_own(self):
        examples, build = self.prefix / "share/doc/texeldb/examples", self.folder / "examples"
        self.call(CMAKE, "-S", examples, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call(CMAKE, "--build", build, "--target", "own_kernel")
        self.assertIn("buffer: 20 25 0", self.call(build / "own_kernel"))


class Shared(AnyPrefix, Outside):
    """A shared build, from CPack's archive. Its source and its build folder are gone."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = cls.copy_source()
        options = "-DBUILD_SHARED_LIBS=ON", "-DTEXELDB_BUILD_TESTS=OFF", "-DTEXELDB_BUILD_BENCH=OFF"
        build = cls.build(
            source, source / "build", f"-DCMAKE_CXX_COMPILER_LAUNCHER={CCACHE}", *options
        )
        config = build / "CPackConfig.cmake"
        cls.call(CACHE["CMAKE_CPACK_COMMAND"], "--config", config, "-B", cls.folder)
        shutil.rmtree(source)
        cls.call("tar", "-C", cls.folder, "-xf", *cls.folder.glob("*.tar.gz"))
        [cls.prefix] = cls.folder.glob("texeldb-*/")

    def exported(self, library):
        file = next(self.prefix.rglob(f"lib{library}.so"))
        lines = self.call("nm", "--dynamic", "--defined-only", "--demangle", file).splitlines()
        return {line.split(" ", 2)[2] for line in lines}

    def headers(self, pattern):
        text = "".join(file.read_text() for file in self.prefix.glob(f"include/texeldb/{pattern}"))
        return re.sub(r"(//|#).*", "", text)

    def test_exports_the_c_api_exactly(self):
        declared = set(re.findall(r"TEXELDB_API [^(]*?(\w+)\(", self.headers("*.h")))
        self.assertIn("texeldb_lookup", declared)
        self.assertEqual({name for name in self.exported("texeldb") if "::" not in name}, declared)

    def test_exports_only_what_the_cpp_headers_mark(self):
        headers = self.headers("*.hpp")
        classes = set(re.findall(r"(?:class|struct) TEXELDB_API (\w+)", headers))
        functions = set(re.findall(r"(?<!class )(?<!struct )TEXELDB_API [^(]*?(\w+)\(", headers))
        seen = set()
        for symbol in self.exported("texeldb") | self.exported("texeldb_datasets"):
            if re.fullmatch(r"texeldb_\w+", symbol):
                continue
            path = re.sub(r"^(typeinfo|typeinfo name|vtable) for |[(\[].*", "", symbol).split("::")
            self.assertEqual(path[0], "texeldb", symbol)
            names = [name for name in path[1:] if name not in ("datasets", "detail")]
            is_member = names[0] in classes and len(names) <= 2
            self.assertTrue(is_member or names[-1] in functions, symbol)
            seen.add(names[0] if is_member else names[-1])
        self.assertEqual(seen, classes | functions)

    def test_the_archive_needs_only_the_c_and_cpp_runtimes(self):
        loaded = dict(re.findall(r"(\S+) => (\S+)", self.call("ldd", self.prefix / "bin/texeldb")))
        outside = {name for name, path in loaded.items() if not path.startswith(str(self.prefix))}
        self.assertTrue(any("hdf5" in name for name in loaded.keys() - outside))
        for name in outside:
            self.assertRegex(name, C_AND_CPP_RUNTIMES)

    def test_the_archive_runs_with_a_driver_and_without(self):
        (self.app / "codes.csv").write_text("iata\nOSL\n")
        lookup = self.prefix / "bin/texeldb", "lookup", "airports.texel", "codes.csv"
        self.assertIn("OSL,NO,208", self.call(*lookup, "--device", "0"))
        self.assertIn("OSL,NO,208", self.call(BARE_MACHINE, *lookup))

    @unittest.skipUnless(Path("/etc/debian_version").exists(), "this is not Debian or its kin")
    def test_the_deb_depends_on_what_the_archive_carries(self):
        [deb] = self.folder.glob("*.deb")
        depends = self.call("dpkg-deb", "--field", deb, "Depends")
        self.assertNotIn("texeldb", depends)
        for package in ("libhdf5", "libnetcdf"):
            self.assertIn(package, depends)
            self.assertTrue(list(self.prefix.glob(f"share/doc/texeldb/bundled/{package}*")))

        root = self.folder / "root"
        self.call("dpkg-deb", "--extract", deb, root)
        self.assertEqual(list(root.rglob("libhdf5*")), [])
        self.assertIn("elevation", self.call(root / "usr/bin/texeldb", "info", "airports.texel"))
        self.assert_does_the_job(self.build_app("C", f"-DCMAKE_PREFIX_PATH={root}/usr") / "job_c")


class Fetched(Outside):
    def test_c_and_cpp_by_fetch_content(self):
        source = self.copy_source()
        (source / "build").mkdir()  # app/CMakeLists.txt builds there, so the clone must have it.
        (source / "build/empty").touch()
        git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"
        self.call(*git, "init", "--initial-branch=main")
        self.call(*git, "add", "--all", "--force")
        self.call(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Copy")

        build = self.build_app("C;CXX", f"-DTEXELDB_URL={source.as_uri()}")
        self.assert_does_the_job(build / "job_c")
        self.assert_does_the_job(build / "job_cpp")

        # The application gets the library alone, and installs none of it.
        self.assertNotIn("netCDF", (build / "CMakeCache.txt").read_text())
        self.call(CMAKE, "--install", build, "--prefix", self.folder / "installed")
        self.assertFalse((self.folder / "installed").exists())


class OtherSystems(Outside):
    def test_a_pack_is_embedded_without_an_elf_assembler(self):
        (self.app / "bytes.h").write_text("#include <stdio.h>\n")
        script = ROOT / "cmake/WritePackSource.cmake"
        options = "-DNAME=bytes", "-DPACK=airports.texel", "-DOUTPUT=bytes.c", "-DFORMAT=MACHO"
        self.call(CMAKE, *options, "-P", script)
        with (self.app / "bytes.c").open("a") as source:
            source.write('int main(void) { fwrite(bytes, 1, bytes_size, fopen("copy", "wb")); }')
        self.call(CC, "bytes.c", "-o", "write_copy")
        self.call("./write_copy")
        self.call("cmp", "copy", "airports.texel")


if __name__ == "__main__":
    unittest.main()
