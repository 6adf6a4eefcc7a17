"""The binary gives right results on processors without AVX-512, and without AVX at all.

QEMU plays each processor, and stops the program at any instruction that it lacks.
"""
import json
import os
import subprocess
import unittest
from typing import Any

WITHOUT_AVX512 = "Haswell"
WITHOUT_AVX = "qemu64"  # x86-64 as it first was


def sonde(processor: str, words: str, stdin: str = "") -> str:
    emulator = ["qemu-x86_64", "-cpu", processor] if processor else []
    return subprocess.run([*emulator, os.environ["SONDE"], *words.split()], input=stdin, text=True,
                          check=True, capture_output=True).stdout


def results(words: str, stdin: str) -> list[Any]:
    """The command's JSON on this processor, then on the older ones."""
    return [json.loads(sonde(processor, f"{words} - --json", stdin))
            for processor in ["", WITHOUT_AVX512, WITHOUT_AVX]]


class InstructionSets(unittest.TestCase):
    def test_segment_finds_the_planted_breaks(self) -> None:
        table = sonde("", "simulate series --example dyadic --length 2048")
        here, *older = (result["series"][0] for result in results("segment", table))
        for series in older:
            self.assertEqual(series["breaks"], here["breaks"])
            self.assertAlmostEqual(series["code_length"], here["code_length"], places=2)
        for found, planted in zip(here["breaks"], [1024, 1536], strict=True):
            self.assertAlmostEqual(found, planted, delta=30)

    def test_forecast_agrees(self) -> None:
        table = sonde("", "simulate series --example cycles")
        here, *older = (result["series"][0] for result in results("forecast", table))
        for series in older:
            for theirs, ours in zip(series["median"], here["median"], strict=True):
                self.assertAlmostEqual(theirs, ours, delta=1e-3 * abs(ours))

    def test_replay_is_as_accurate(self) -> None:
        """Rounding can change which probes are chosen, so the scores are only alike."""
        trace = sonde("", "simulate mesh --sources 40 --targets 50 --rounds 30")
        here, *older = ({row["method"]: row["mcc"] for row in result["results"]}
                        for result in results("replay --method causes,smf,sweep", trace))
        for scores in older:
            self.assertGreater(scores["causes"], scores["sweep"] + 0.1)
            for method, score in scores.items():
                self.assertAlmostEqual(score, here[method], delta=0.05)

    def test_complete_gives_the_same_probabilities(self) -> None:
        rows = sonde("", "simulate mesh --sources 30 --targets 41 --rounds 10").splitlines(True)
        here, *older = ([float(line.split(",")[4]) for line
                         in sonde(processor, "complete -", "".join(rows[::7])).splitlines()[1:]]
                        for processor in ["", WITHOUT_AVX512, WITHOUT_AVX])
        self.assertEqual(len(here), 30 * 41)
        for probabilities in older:
            self.assertLess(max(abs(a - b) for a, b in zip(probabilities, here, strict=True)), 0.01)


if __name__ == "__main__":
    unittest.main()
