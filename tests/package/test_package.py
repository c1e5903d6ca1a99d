"""Uses Heddle as someone else's project would: from a package, from a git URL, and with nothing of the checkout.

usage: test_package.py BUILD [TEST...]

BUILD is moved aside while these run, so ctest cannot run them. HEDDLE_OTHER_IMGUI may name a checkout of Dear ImGui, or a
prefix that it is installed in, for the host program to use in place of Debian's.
"""
import concurrent.futures
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import unittest

BUILD = pathlib.Path(sys.argv.pop(1)).resolve()
WORK = pathlib.Path(tempfile.mkdtemp(prefix="heddle package é-"))
PREFIX = WORK / "moved"
os.environ["HEDDLE_PROGRAM"] = str(PREFIX / "bin/heddle")
os.environ["HEDDLE_GPU_PROBE"] = str(WORK / "probe-gpu")
sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[1] / "program"))

from desktop import WindowTest  # noqa: E402
from harness import ROOT, SMALL, ProgramTest, lack_of_gpu, main  # noqa: E402
from pictures import read_pixels  # noqa: E402

NO_NVCC = "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"


def run(*words, status=0, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, errors="replace", timeout=1800, **options)
    if status is not None and done.returncode != status:
        raise AssertionError(f"{words} ended with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return done.stdout + done.stderr


def build(project, *flags):
    run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *flags)
    run("ninja", "-C", project / "build", "-j", min(os.cpu_count(), 8))
    return project / "build"


def build_sample(name, *flags):
    project = shutil.copytree(PREFIX / "share/heddle/samples" / name, WORK / name)
    return build(project, f"-DCMAKE_PREFIX_PATH={PREFIX}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror", *flags)


def setUpModule():  # noqa: N802
    unittest.addModuleCleanup(shutil.rmtree, WORK)
    run("cpack", "-B", WORK, cwd=BUILD)
    run("tar", "-xf", *WORK.glob("*.tar.gz"), cwd=WORK)
    next(WORK.glob("heddle-*-Linux")).rename(PREFIX)
    run("cmake", "--install", BUILD, "--component", "python", "--prefix", WORK / "site")
    shutil.copy(BUILD / "probe-gpu", WORK)
    aside = BUILD.rename(BUILD.with_name(BUILD.name + "-aside"))
    unittest.addModuleCleanup(aside.rename, BUILD)


class Package(ProgramTest):
    def run_here(self, program, *arguments, **options):
        return run(program, *arguments, cwd=self.folder, env=self.environment, **options)

    def count_pixels(self, name, test):
        return sum(test(*pixel) for pixel in read_pixels(self.folder / name))

    def test_the_archive_needs_only_the_c_and_cxx_runtimes(self):
        for program in ("bin/heddle", "lib/libheddle.so", "lib/heddle/heddle-embed"):
            for name, path in re.findall(r"(\S+) => (.+) \(", run("ldd", PREFIX / program)):
                if not path.startswith(str(PREFIX)):
                    self.assertRegex(name, r"^lib(c|m|gcc_s|stdc\+\+)\.so", program)
        self.assertLessEqual({"libEGL.so.1", "libGLdispatch.so.0"}, {file.name for file in (PREFIX / "lib/heddle/fallback").iterdir()})
        for file in (PREFIX / "lib/cmake/heddle").iterdir():
            self.assertNotIn(str(ROOT), file.read_text(), file)
        self.assertGreater(self.report("run", "showcase", *SMALL, "--frames", 2)["counts"]["characters"], 0)

    def test_what_a_wheel_holds_runs_alone(self):
        (module,) = WORK.glob("site/heddle/_heddle*.so")
        for name, path in re.findall(r"(\S+) => (.+) \(", run("ldd", module)):
            if not path.startswith(str(WORK)):
                self.assertRegex(name, r"^lib(c|m|gcc_s|stdc\+\+)\.so")
        self.assertTrue((module.parent / "lib/heddle/fallback/libEGL.so.1").exists() and (module.parent / "py.typed").exists())
        self.assertFalse(list(PREFIX.rglob("_heddle*")))
        self.environment["PYTHONPATH"] = str(WORK / "site")
        self.assertIn("iterations", self.run_here("/usr/bin/python3", ROOT / "samples/python/kmeans.py"))

    def test_the_archive_uses_a_gpu(self):
        self.need_gpu()
        self.assertEqual(self.report("run", "ocean", *SMALL, "--frames", 1)["backend"], "cuda")

    def test_the_deb_depends_on_what_the_archive_brings(self):
        deb = next(WORK.glob("*.deb"))
        self.assertRegex(run("dpkg-deb", "-f", deb, "Depends"), "libdraco.*libmeshoptimizer")
        run("dpkg-deb", "-x", deb, self.folder / "root")
        self.assertFalse(list(self.folder.rglob("libdraco*.so*")))
        self.assertIn("showcase", self.run_here(self.folder / "root/usr/bin/heddle", "list"))

    def test_a_new_project_needs_no_nvcc_and_follows_its_kernel_file(self):
        project = WORK / "new"
        self.heddle("new", "--project", project)
        self.assert_refused(["new", "--project", project], "already has")
        self.assertLessEqual(sum(len((project / name).read_text().splitlines()) for name in ("main.cpp", "wave.cu")), 25)
        wave = build(project, NO_NVCC) / "wave"
        self.run_here(wave)
        self.assertGreater(self.count_pixels("wave.png", lambda r, g, b: r > b + 40), 20000)
        (project / "wave.cu").write_text((project / "wave.cu").read_text().replace("6 * sqrtf", "0 * sqrtf"))
        self.run_here(wave)
        self.assertLess(self.count_pixels("wave.png", lambda r, g, b: r > b + 40), 20000)

    def test_an_existing_simulation_and_its_port(self):
        built = build_sample("existing_cuda")
        said = self.run_here(built / "ported")
        self.assertRegex(said, r"\b0 of [1-9]\d+ nodes differ[^$]*step_cloth[^$]*show_points")
        self.assertGreater(self.count_pixels("cloth.png", lambda r, g, b: g > b + 30), 2000)
        on_gpu = not lack_of_gpu()
        self.assertEqual("host mode" not in said, on_gpu, said)
        if (built / "simulation").exists():
            self.assertIn("program step_cloth" if on_gpu else "run `ported`", self.run_here(built / "simulation", 2000, status=0 if on_gpu else 1))

    def test_each_header_compiles_alone(self):
        headers = [file for file in (PREFIX / "include/heddle").glob("*.h")]
        self.assertGreater(len(headers), 35)
        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda file: run("g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "-I", PREFIX / "include", "-x", "c++", "-",
                                           input=f"#include <heddle/{file.name}>\n"), headers))

    def test_the_references_examples_run(self):
        project, functions = WORK / "examples", []
        project.mkdir()
        for language, text in re.findall(r"```(cpp|cuda|glsl)\n(.*?)```", "".join((ROOT / "docs" / page).read_text() for page in ("api.md", "objects.md", "hud.md", "lights.md", "materials.md", "fields.md")), re.S):
            if language == "cpp":
                functions.append(f"[](heddle::Engine& engine) {{\n{text}engine.step();}},\n")
            else:
                (project / text.split()[1]).write_text(text)
        self.assertGreater(len(functions), 17)
        (project / "main.cpp").write_text(
            "#include <heddle/overlay.h>\n#include <heddle/shapes.h>\n#include <imgui.h>\n#include <cstdio>\n"
            f"int main() {{ for (auto example : std::initializer_list<void (*)(heddle::Engine&)>{{{''.join(functions)}}}) {{"
            "heddle::Engine engine({.size = {160, 120}}); example(engine); if (engine.counts().gl_errors) return 1; } }")
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.16)\nproject(examples CXX)\nfind_package(heddle 0.1 REQUIRED)\nadd_executable(examples main.cpp)\n"
            "target_link_libraries(examples heddle::overlay)\nheddle_add_kernels(examples fall.cu)\n"
            "add_executable(yard yard.cpp)\ntarget_link_libraries(yard heddle::heddle)\n")
        (project / "yard.cpp").write_text("".join(re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/game-tutorial.md").read_text(), re.S)))
        run(build(project, f"-DCMAKE_PREFIX_PATH={PREFIX}") / "examples", cwd=project, env=self.environment)

    def test_the_guide_quotes_the_programs_that_are_built(self):
        def squeezed(text):
            return re.sub(r"\s|//.*", "", text)

        sources = squeezed("".join(file.read_text() for file in (PREFIX / "share/heddle/samples").glob("*/*")))
        blocks = re.findall(r"```(?:cpp|cuda)\n(.*?)```", (ROOT / "docs/embedding.md").read_text(), re.S)
        self.assertGreater(len(blocks), 5)
        for piece in (piece for block in blocks for piece in block.split("// ...")):
            self.assertTrue(squeezed(piece) in sources, piece)

    def test_from_a_git_url_with_no_cuda_window_or_loaders(self):
        source, project = WORK / "source", shutil.copytree(PREFIX / "share/heddle/samples/own_window", WORK / "parent/own_window").parent
        for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
            if (ROOT / name).is_file():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, source / name)
        for words in (["init", "-b", "main"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All"]):
            run("git", *words, cwd=source)
        (project / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.25)
            project(parent CXX)
            include(FetchContent)
            FetchContent_Declare(heddle GIT_REPOSITORY "{source.as_uri()}" GIT_TAG main)
            FetchContent_MakeAvailable(heddle)
            if(TARGET api-tests OR TARGET heddle_program OR TARGET fmt::fmt OR CMAKE_BUILD_TYPE OR CMAKE_CXX_STANDARD)
                message(FATAL_ERROR "Heddle changed its parent")
            endif()
            add_subdirectory(own_window)""")
        built = build(project, "-DHEDDLE_CUDA=OFF", "-DHEDDLE_WINDOW=OFF", "-DHEDDLE_LOADERS=OFF")
        command = next(line for line in run("ninja", "-C", built, "-t", "commands", "wave").splitlines() if "main.cpp" in line)
        self.assertNotRegex(command, " -(W|O|fvisibility)")
        self.assertNotIn("draco", run("ldd", built / "own_window/wave"))
        self.run_here(built / "own_window/wave")
        self.assertGreater(self.count_pixels("wave.png", lambda r, g, b: r > b + 40), 20000)


class InAWindow(WindowTest):
    def test_a_host_with_its_own_imgui(self):
        other = os.environ.get("HEDDLE_OTHER_IMGUI", "")
        if not other and not pathlib.Path("/usr/share/doc/libimgui-dev/examples/backends").exists():
            self.skipTest("ImGui's backends are not here: set HEDDLE_OTHER_IMGUI")
        self.start(build_sample("host_window", f"-DIMGUI_DIR={other}") / "host", title="A host for Heddle")

        def count(test):
            pixels = self.pixels(420, 0, 860, 720)
            return sum(test(r, g, b) for b, g, r in zip(pixels[0::28], pixels[1::28], pixels[2::28]))

        self.wait_for("the banner and the deer", lambda: count(lambda r, g, b: g > r + 100) > 1000 and count(lambda r, g, b: r > g + 40) > 500)
        brown = count(lambda r, g, b: r > g + 40)
        self.xdotool("mousemove", 640, 405, "sleep", 1, "mousedown", 1)
        self.wait_for("a deer to be picked", lambda: count(lambda r, g, b: r > g + 40) < 0.8 * brown)
        self.xdotool("mouseup", 1)
        self.ask_to_close()
        self.assertIn("wave_banner", self.log())
        header = next(pathlib.Path(other or "/usr/include/imgui").rglob("imgui.h"))
        self.assertIn("ImGui " + re.search(r'#define IMGUI_VERSION +"(.+?)"', header.read_text())[1], self.log())

    def test_a_window_and_a_headless_engine_take_turns(self):
        project = WORK / "two"
        project.mkdir()
        (project / "main.cpp").write_text("""#include <heddle/engine.h>
            int main() {
                for (int i = 0; i < 3; ++i) {
                    heddle::Engine shown({.size = {64, 64}, .display = heddle::Display::window}), unseen({.size = {64, 64}, .display = heddle::Display::headless});
                    unseen.lighting().zenith = unseen.lighting().horizon = unseen.lighting().ground = {1, 0, 0};
                    for (int frame = 0; frame < 3; ++frame) shown.step([&](heddle::Frame&) { unseen.step(); });
                    if (shown.screenshot().at(0, 0).z < 100 || unseen.screenshot().at(0, 0).z > 99 || shown.counts().gl_errors) return 1;
                }
            }""")
        run("g++", "-std=c++20", "-I", PREFIX / "include", "main.cpp", "-L", PREFIX / "lib", "-lheddle", f"-Wl,-rpath,{PREFIX / 'lib'}", cwd=project)
        run(project / "a.out", env=self.environment)


if __name__ == "__main__":
    main()
