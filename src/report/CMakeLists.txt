find_package(nlohmann_json REQUIRED)
sonde_module(report sonde_io nlohmann_json::nlohmann_json)
