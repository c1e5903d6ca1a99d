"""Tests skip only on a machine with no usable GPU. Stand-ins for the NVIDIA driver play each kind of machine."""
import pathlib
import subprocess
import sys

from harness import HEDDLE, ProgramTest, main

# It answers the probe and has nothing else, so no engine starts on it.
DRIVER = """extern "C" {
int cuInit(unsigned) { return STARTED; }
int cuDriverGetVersion(int* version) { *version = VERSION; return 0; }
int cuDeviceGet(int* device, int) { *device = 0; return 0; }
int cuDeviceGetAttribute(int* value, int which, int) { *value = which == 75 ? CAPABILITY / 10 : CAPABILITY % 10; return 0; }
}"""
SCRIPT = """from harness import ProgramTest, main
class OnGpu(ProgramTest):
    def test(self):
        self.need_gpu()
        self.heddle("info", "--backend", "cuda")
main()"""
# One of each fixture that makes an engine.
GOOGLE_TESTS = (("api-tests", "*Profiling.StudiesNeither*/cuda"), ("api-tests", "*Failures.*/copy1"), ("api-tests", "*InHost.*/copy"),
                ("inner-tests", "*BufferManagers.CarryWhatGlWrote*/copy"))


class Probe(ProgramTest):
    def use_driver(self, started=0, version=99000, capability=75):
        subprocess.run(["g++", "-shared", "-fPIC", f"-DSTARTED={started}", f"-DVERSION={version}", f"-DCAPABILITY={capability}", "-x", "c++", "-",
                        "-o", self.folder / "libcuda.so.1"], input=DRIVER, text=True, check=True)

    def need_toolkit(self):
        if "without the CUDA toolkit" in self.heddle("info", CUDA_VISIBLE_DEVICES="").stdout:
            self.skipTest("a build with no toolkit asks no driver")

    def assert_tests(self, are_skipped, saying, required="0"):
        def run(*words):
            environment = self.environment | {"LD_LIBRARY_PATH": f"{self.folder}:" + self.environment.get("LD_LIBRARY_PATH", ""),
                                              "HEDDLE_REQUIRE_GPU": required, "PYTHONPATH": str(pathlib.Path(__file__).resolve().parent),
                                              "HEDDLE_PROGRAM": str(HEDDLE)}
            done = subprocess.run(words, cwd=self.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
            self.assertRegex(done.stdout, saying)
            return done

        self.assertEqual(run(sys.executable, "-B", "-c", SCRIPT).returncode, 77 if are_skipped else 1)
        for program, names in GOOGLE_TESTS:
            done = run(HEDDLE.parent / program, f"--gtest_filter={names}")
            self.assertEqual((done.returncode, "[  SKIPPED ]" in done.stdout), (0, True) if are_skipped else (1, False), done.stdout)

    def test_no_gpu_is_a_skip_unless_one_is_required(self):
        self.use_driver(started=100)
        self.assert_tests(True, "no NVIDIA GPU|no CUDA toolkit")
        self.assert_tests(False, "HEDDLE_REQUIRE_GPU is set, and .*(no NVIDIA GPU|no CUDA toolkit)", required="1")

    def test_a_gpu_or_driver_that_is_too_old_is_a_skip(self):
        self.need_toolkit()
        self.use_driver(capability=70)
        self.assert_tests(True, "below 7.5")
        self.use_driver(version=11080)
        self.assert_tests(True, "older than the toolkit")

    def test_a_broken_driver_is_a_failure(self):
        self.need_toolkit()
        self.use_driver(started=999)
        self.assert_tests(False, "CUDA error 999")

    def test_an_engine_that_does_not_start_on_a_gpu_is_a_failure(self):
        self.need_toolkit()
        self.use_driver()
        self.assert_tests(False, "cannot use CUDA")


if __name__ == "__main__":
    main()
