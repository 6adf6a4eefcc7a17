find_package(Boost 1.81 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
sonde_module(series sonde_io)
target_link_libraries(sonde_series PRIVATE $<BUILD_INTERFACE:Boost::headers>
                                           $<BUILD_INTERFACE:Eigen3::Eigen>)
