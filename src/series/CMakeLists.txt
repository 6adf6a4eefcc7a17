find_package(Boost 1.81 REQUIRED)
find_package(hwy REQUIRED)
sonde_module(series sonde_io Boost::headers hwy::hwy_contrib)
