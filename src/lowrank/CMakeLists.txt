find_package(Eigen3 REQUIRED NO_MODULE)
sonde_module(lowrank sonde_base)
target_link_libraries(sonde_lowrank PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
