sonde_module(mesh sonde_io $<TARGET_NAME_IF_EXISTS:sonde_lowrank>)
