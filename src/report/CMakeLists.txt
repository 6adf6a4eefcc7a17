find_package(nlohmann_json REQUIRED)
sonde_module(report sonde_io sonde_web nlohmann_json::nlohmann_json $<TARGET_NAME_IF_EXISTS:sonde_mesh>
             $<TARGET_NAME_IF_EXISTS:sonde_series> $<TARGET_NAME_IF_EXISTS:sonde_jobs>)
