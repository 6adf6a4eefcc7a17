sonde_module(jobs sonde_series)
