"""The peer of bench/series_speed.py: prints the seconds and breaks of ruptures' Binseg as JSON."""
import json
import sys
import time

import numpy
import ruptures

values = numpy.loadtxt(sys.argv[1], skiprows=1)
start = time.process_time()
# It is told the true order, and the true number of breaks.
search = ruptures.Binseg(model="ar", params={"order": 2}, jump=5, min_size=10).fit(values)
breaks = search.predict(n_bkps=int(sys.argv[2]))[:-1]
print(json.dumps({"seconds": time.process_time() - start, "breaks": [int(at) for at in breaks]}))
