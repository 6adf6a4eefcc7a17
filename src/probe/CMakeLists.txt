sonde_module(probe sonde_net)
