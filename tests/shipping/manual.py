"""Runs the commands that the manual shows, and follows its links.

Each page's `sh` and `console` blocks run in order, in a folder of sample files, in a network
namespace that has only a Prometheus. A `yaml` block that starts with `# NAME` is saved under that
name.
"""
import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
import urllib.request
from pathlib import Path
from typing import Iterator

import samples

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]

# These need a cluster, root, a network or a build. The scripts/check-* scripts run their like.
CLUSTER_PAGES = {"kubernetes.md", "scaling.md", "slurm.md"}
RUN_ELSEWHERE = re.compile(r"(\w+=\S+ )*(sudo |git |python3 |(sonde/)?(scripts|bench)/)")
PAGES_WITH_A_MONITOR = {"api.md", "history.md"}
RUNS_ON = re.compile(r"sonde (serve|demo|watch .*--follow|agent(?!.*--once))")


def blocks(page: Path) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(block: str) -> Iterator[str]:
    """A command goes on past a backslash, and while a quotation is open."""
    command = ""
    for line in block.replace("\\\n", " ").splitlines():
        command += re.sub(r"(^|\s)#.*", "", line)
        if command.strip() and command.count("'") % 2 == 0:
            yield command.strip()
            command = ""


def await_text(address: str, pattern: str) -> None:
    for _ in range(600):
        with contextlib.suppress(OSError), urllib.request.urlopen(f"http://{address}") as reply:
            if re.search(pattern, reply.read().decode(), re.MULTILINE):
                return
        time.sleep(0.1)
    raise TimeoutError(f"{address} never had {pattern}")


@contextlib.contextmanager
def in_background(command: str, folder: Path) -> Iterator[None]:
    """Fails if the command has failed by the end of the block."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(["bash", "-c", command], cwd=folder, stdout=log, stderr=log,
                                   start_new_session=True)
        try:
            yield
            time.sleep(0.5)
            log.seek(0)
            assert not process.poll(), f"{command}\n{log.read()}"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def run(command: str, folder: Path) -> str:
    done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=300)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def start(command: str, folder: Path, running: contextlib.ExitStack) -> None:
    """As in another terminal. A server is given the time for a round."""
    running.enter_context(in_background(command, folder))
    if "sonde serve" in command:
        await_text("127.0.0.1:9470/metrics", "^sonde_rounds_total.* [1-9]")


def without_figures(text: str) -> list[str]:
    return re.sub(r"[-+<]?[\d.,]*\d", "0", text).split()


def anchors(page: Path) -> list[str]:
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)]


class Manual(unittest.TestCase):
    def check_names(self, command: str) -> None:
        """Of a command that cannot run here: its scripts exist, and so do Sonde's options."""
        for script in re.findall(r"(?:^| )((?:scripts|bench)/[\w.-]+)", command):
            self.assertTrue((ROOT / script).exists(), script)
        for name, rest in re.findall(r"(?<!-[nugo] )\bsonde ([a-z]+)( [^|;&]*)", command):
            usage = run(f"sonde {name} --help", ROOT)
            for option in re.findall(r" (--[a-z-]+)", rest):
                self.assertIn(option, usage)

    def follow(self, page: Path, folder: Path, running: contextlib.ExitStack) -> None:
        if page.name in PAGES_WITH_A_MONITOR:
            start("sonde serve sonde.yml", folder, running)
        for language, block in blocks(page):
            if language == "yaml" and (name := re.match(r"# (\S+)\n", block)):
                (folder / name[1]).write_text(block)
            if language == "console":
                command, _, shown = block.removeprefix("$ ").partition("\n")
                self.assertEqual(without_figures(run(command, folder)), without_figures(shown))
            is_shell = language == "sh" or re.search("^sonde ", block, re.MULTILINE)
            for command in commands(block) if is_shell else []:
                if page.name in CLUSTER_PAGES or RUN_ELSEWHERE.match(command):
                    self.check_names(command)
                elif RUNS_ON.search(command):
                    start(command, folder, running)
                else:
                    run(command, folder)

    def test_commands_work(self) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            given = Path(scratch, "given")
            samples.write(given)
            os.environ["PATH"] = f"{given}/build:{os.environ['PATH']}"
            run("ip link set lo up", given)
            with in_background(samples.prometheus(Path(scratch)), Path(scratch)):
                await_text("127.0.0.1:9090/-/ready", "Ready")
                for page in PAGES:
                    with self.subTest(page.name), contextlib.ExitStack() as running:
                        folder = shutil.copytree(given, Path(scratch, page.stem), symlinks=True)
                        self.follow(page, folder, running)

    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
                with self.subTest(f"{page.name}: {path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self) -> None:
        lists = (ROOT / "README.md").read_text() + (ROOT / "docs/benchmarks.md").read_text()
        for page in ROOT.glob("docs/*.md"):
            self.assertTrue(page.name in lists, page.name)

    def test_the_architecture_is_true(self) -> None:
        layers = blocks(ROOT / "docs/architecture.md")[0][1].split("→")
        depth = {name: at for at, layer in enumerate(layers) for name in re.findall(r"\w+", layer)}
        self.assertCountEqual(depth, [folder.name for folder in ROOT.glob("src/*")])
        for folder in depth:
            for file in ROOT.glob(f"src/{folder}/**/*.?pp"):
                for used in re.findall(r'#include "(\w+)/', file.read_text()):
                    if used not in (folder, "sonde"):
                        self.assertGreater(depth[used], depth[folder], f"{file} uses {used}")

    def test_the_command_reference_is_current(self) -> None:
        self.assertEqual((ROOT / "docs/commands.md").read_text(),
                         run('"$SONDE" reference markdown', ROOT),
                         "run: build/sonde reference markdown > docs/commands.md")


if __name__ == "__main__":
    unittest.main()
