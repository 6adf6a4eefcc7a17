find_package(SQLiteCpp REQUIRED)
find_package(yaml-cpp REQUIRED)
sonde_module(monitor sonde_mesh sonde_probe sonde_series sonde_web SQLiteCpp yaml-cpp)
