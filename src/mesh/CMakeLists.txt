find_package(Eigen3 REQUIRED)
sonde_module(mesh sonde_io $<BUILD_INTERFACE:Eigen3::Eigen> sonde_lowrank)
