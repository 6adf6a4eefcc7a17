find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)
sonde_module(monitor sonde_mesh sonde_probe SQLiteCpp yaml-cpp)
