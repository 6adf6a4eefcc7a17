find_package(simdjson REQUIRED)
sonde_module(prometheus sonde_net)
target_link_libraries(sonde_prometheus PRIVATE simdjson::simdjson)
