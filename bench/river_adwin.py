"""The peer of `watch` in scripts/bench: prints the seconds of river's ADWIN as JSON.

ADWIN sees changes of the mean alone. Its core is compiled, and is called here from Python.
"""
import json
import sys
import time

from river.drift import ADWIN

with open(sys.argv[1]) as file:
    values = [float(line) for line in file.readlines()[1:]]
detector = ADWIN()
start = time.process_time()
for value in values:
    detector.update(value)
print(json.dumps({"seconds": time.process_time() - start}))
