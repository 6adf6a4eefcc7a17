find_package(nlohmann_json REQUIRED)
sonde_module(report sonde_io sonde_web nlohmann_json::nlohmann_json sonde_mesh sonde_series
             sonde_jobs)
