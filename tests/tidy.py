"""usage: tidy.py BUILD FILE...

Runs clang-tidy on C++ and kernel files. Most of its time goes on the standard headers, so files that have the same flags
are checked together, as one source that includes them all. If they do not compile together, each is checked alone.
"""
import concurrent.futures
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys
import tempfile

ROOT = pathlib.Path(__file__).resolve().parents[1]
MOST_TOGETHER = 30
Flags = tuple[str, ...]
# clang 14 cannot parse current CUDA headers, so kernel files are read as their CPU build.
KERNEL_FLAGS: Flags = ("-x", "c++", "-std=c++20", "-DHEDDLE_KERNEL_BUILD", "-Icuda/include", "-Icuda/include/heddle/stand_ins/cpu")
# Paths for each function. The default of 225,000 takes five times as long.
ANALYSER_BUDGET: Flags = ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000")
STANDALONE_FLAGS: Flags = ("-std=c++20", "-Icuda/include", "-Iengine/include", "-isystem/usr/include/imgui", "-isystem/usr/include/imgui/backends")


def flags_of(file: pathlib.Path, built: dict[pathlib.Path, Flags]) -> Flags | None:
    """None for a file that needs CUDA's headers or its launch syntax, and cannot have them."""
    if file in built:
        return built[file]
    if file.suffix == ".cu":
        return None if re.search("<thrust/|^EVERY_FRAME", file.read_text(), re.M) else KERNEL_FLAGS
    if "standalone" in file.parts:
        return STANDALONE_FLAGS
    return built[ROOT / "engine/src/api/engine.cpp"] if file.name.startswith("without_") else None


def private_names(file: pathlib.Path) -> set[str]:
    """Roughly what it declares in unnamed namespaces, which another file may declare too."""
    blocks = re.findall(r"^namespace \{$(.*?)^\}  // namespace$", file.read_text(), re.S | re.M)
    heads = re.findall(r"^(?!public:|protected:|private:|TEST|IN_|ON_BOTH|INSTANTIATE|static_assert|using namespace|using \w+::|template)\w[^({=:\n]*(?:::[^({=:\n]*)*", "".join(blocks), re.M)
    return {words[-1] for head in heads if (words := re.findall(r"\w+", head.replace(" final", "")))}


def group(files: list[pathlib.Path]) -> list[list[pathlib.Path]]:
    groups: list[tuple[list[pathlib.Path], set[str]]] = []
    for file in files:
        names = private_names(file)
        for members, taken in groups:
            if len(members) < MOST_TOGETHER and not names & taken:
                members.append(file)
                taken |= names
                break
        else:
            groups.append(([file], names))
    return [members for members, _ in groups]


def tidy(files: list[pathlib.Path], flags: Flags) -> str:
    """What it found."""
    # The analyser follows a source of this name into the files that it includes. Its folder chooses the .clang-tidy.
    with tempfile.NamedTemporaryFile("w", prefix="UnifiedSource-", suffix=".cpp", dir=files[0].parent) as joined:
        joined.write("".join(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files))
        joined.flush()
        source = joined.name if len(files) > 1 else files[0]
        if len(files) > 1 and subprocess.run(["clang++", "-fsyntax-only", "-w", *flags, source], cwd=ROOT, capture_output=True).returncode:
            return tidy(files[:len(files) // 2], flags) + tidy(files[len(files) // 2:], flags)
        done = subprocess.run(["clang-tidy", "--quiet", source, "--", *flags, "-w", *ANALYSER_BUDGET], cwd=ROOT, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode else ""


def compiler_flags(command: str) -> Flags:
    """Without the precompiled header, which is another compiler's, and would hide a missing include."""
    return tuple(shlex.split(re.sub(r" -include \S*cmake_pch\.hxx", "", command.rsplit(" -o ", 1)[0]))[1:])


def sources_in(file: pathlib.Path) -> list[pathlib.Path]:
    """CMake's unity sources only include others."""
    return [*map(pathlib.Path, re.findall(r'#include "(.*)"', file.read_text()))] if file.parent.name == "Unity" else [file]


def main(build: str, *names: str) -> int:
    built = {source: compiler_flags(entry["command"])
             for entry in json.loads(pathlib.Path(build, "compile_commands.json").read_text()) for source in sources_in(pathlib.Path(entry["file"]))}
    jobs, alike = [], {}
    for file in sorted(ROOT / name for name in names if name.endswith((".cpp", ".cu"))):
        flags = flags_of(file, built)
        if flags is None:
            print(f"lint: {file.relative_to(ROOT)} needs a CUDA compiler, and is not tidied")
        elif file in built:
            alike.setdefault(flags, []).append(file)
        else:
            jobs.append(([file], flags))
    jobs = [(members, flags) for flags, files in alike.items() for members in group(files)] + jobs
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        found = "".join(pool.map(lambda job: tidy(*job), jobs))
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
