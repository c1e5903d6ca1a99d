"""What ./run and the search for a toolkit say on machines that cannot build Heddle, played by stand-in programs."""
import shutil
import subprocess

from harness import ROOT, ProgramTest, main

NEW_GLIBC = ('/usr/include/x86_64-linux-gnu/bits/mathcalls.h(79): error: exception specification is incompatible with that of previous function '
             '"{}" (declared at line 2601 of /usr/local/cuda/include/crt/math_functions.h)\n   extern double cospi (double __x) noexcept (true);\n')


class SetUp(ProgramTest):
    def stand_in(self, name, body):
        program = self.folder / "bin" / name
        program.parent.mkdir(exist_ok=True)
        program.write_text(f"#!/bin/sh\n{body}\n")
        program.chmod(0o755)
        return program

    def run_script(self, lacking, offered="3.25.1-1", installed=None):
        """What ./run says to a user who is not root, and whom sudo refuses."""
        self.stand_in("id", "echo 1000")
        self.stand_in("sudo", ": >asked-for-root; exit 1")
        self.stand_in("dirname", f'exec {shutil.which("dirname")} "$@"')
        self.stand_in("dpkg-query", f"case $3 in {lacking}) exit 1;; libfmt-dev) echo not-installed;; *) echo installed;; esac")
        self.stand_in("apt-cache", f"printf 'cmake:\\n  Installed: (none)\\n  Candidate: {offered}\\n'")
        if installed:
            self.stand_in("cmake", f"printf 'cmake version {installed}\\n\\nCMake suite maintained and supported by Kitware\\n'")
        done = subprocess.run([shutil.which("bash"), ROOT / "run"], env={"PATH": str(self.folder / "bin")}, cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        return done.stderr

    def test_without_root_the_missing_packages_are_listed(self):
        for offered in ("3.25.1-1", "3.100.0-1", "1:4.0.3-1ubuntu1", "(none)"):
            self.assertIn("apt-get install libglfw3-dev libfmt-dev cmake\n", self.run_script("libglfw3-dev|cmake", offered))
        self.assertTrue((self.folder / "asked-for-root").exists())

    def test_an_old_cmake_is_refused_before_root_is_asked_for(self):
        self.assertRegex(self.run_script("cmake", offered="3.22.1-1ubuntu1"), r"CMake 3\.25 .*apt would install 3\.22")
        self.assertRegex(self.run_script("g++", installed="3.9.6"), r"CMake 3\.25 .*bin/cmake is 3\.9")
        self.assertFalse((self.folder / "asked-for-root").exists())

    def test_a_new_cmake_from_elsewhere_serves(self):
        self.assertIn("apt-get install libfmt-dev\n", self.run_script("cmake", offered="3.22.1-1", installed="4.1.0"))

    def run_without_nvrtc(self, offered, user=0, apt_status=0, **variables):
        """What ./run says on a machine that lacks only NVRTC, and what it asks apt to install."""
        for name in ("dirname", "mkdir", "env", "cat", "awk", "nproc"):
            self.stand_in(name, f'exec {shutil.which(name)} "$@"')
        for name, body in {"id": f"echo {user}", "dpkg-query": "echo installed", "cmake": "echo cmake version 3.30.0", "ninja": "",
                           "ldconfig": "", "apt-cache": f"echo '  Candidate: {offered}'",
                           "apt-get": f'echo "$*" >>asked-apt; exit {apt_status}'}.items():
            self.stand_in(name, body)
        (self.folder / "asked-apt").write_text("")
        variables |= {"PATH": str(self.folder / "bin"), "HEDDLE_BUILD": str(self.folder / "bin"), "CUDAToolkit_ROOT": "/nowhere"}
        self.stand_in("heddle", "echo started")
        done = subprocess.run([shutil.which("bash"), ROOT / "run"], env=variables, cwd=self.folder, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (0, "started\n"), done.stderr)
        return done.stderr, (self.folder / "asked-apt").read_text()

    def test_nvrtc_is_installed_where_apt_has_it(self):
        said, asked = self.run_without_nvrtc("12.4.127~12.4.1-2")
        self.assertRegex(asked, r"install .* libnvrtc12\n")
        self.assertNotIn("pip install", said)

    def test_otherwise_the_ways_to_get_nvrtc_are_given_once(self):
        for machine in ({"offered": "(none)"}, {"offered": "12.0.140", "user": 1000}, {"offered": "12.0.140", "apt_status": 100}):
            self.assertRegex(self.run_without_nvrtc(**machine)[0], r"needs no GPU(.|\n)*pip install nvidia-cuda-nvrtc")
            said, asked = self.run_without_nvrtc(**machine)
            self.assertNotIn("NVRTC", said)
            self.assertEqual(asked, "")
            (self.folder / "bin/looked-for-nvrtc").unlink()

    def test_an_nvrtc_from_elsewhere_serves(self):
        for variable, file in (("CONDA_PREFIX", "lib/libnvrtc.so.12"), ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13")):
            library = self.folder / variable / file
            library.parent.mkdir(parents=True)
            library.touch()
            self.assertEqual(self.run_without_nvrtc("12.0.140", **{variable: str(self.folder / variable)})[1], "")

    def find_toolkit(self, errors):
        (self.folder / "errors").write_text(errors)
        self.stand_in("nvcc", "cat errors >&2; exit 2")
        (self.folder / "FindCUDAToolkit.cmake").write_text(
            "set(CUDAToolkit_FOUND ON)\nset(CUDAToolkit_VERSION 12.8.93)\nset(CUDAToolkit_NVCC_EXECUTABLE bin/nvcc)\n")
        (self.folder / "find.cmake").write_text(
            f'set(CMAKE_MODULE_PATH "${{CMAKE_CURRENT_LIST_DIR}}")\ninclude([[{ROOT}/cmake/FindToolkit.cmake]])\nheddle_find_toolkit()\n')
        return subprocess.run(["cmake", "-DHEDDLE_CUDA=ON", "-P", "find.cmake"], cwd=self.folder, capture_output=True, text=True, check=True).stderr

    def test_a_toolkit_that_fails_only_for_a_new_glibc_is_named(self):
        for functions in (("cospi", "sinpi", "cospif"), ("rsqrt",)):
            said = self.find_toolkit("".join(map(NEW_GLIBC.format, functions)) + '3 errors detected in the compilation of "trial.cu".\n')
            self.assertRegex(said, r"glibc is too new for CUDA 12\.8.*on the CPU(.|\n)*Install a newer toolkit")

    def test_any_other_failure_is_shown_as_it_is(self):
        other = "host_config.h:143:2: error: #error -- unsupported GNU version!\n"
        for errors in (other, NEW_GLIBC.format("rsqrt") + other, "Segmentation fault\n"):
            said = self.find_toolkit(errors)
            self.assertIn(errors, said)
            self.assertNotIn("glibc", said)


if __name__ == "__main__":
    main()
