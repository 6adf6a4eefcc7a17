find_package(absl REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)
sonde_module(io sonde_base absl::flat_hash_map absl::strings absl::time ZLIB::ZLIB
             zstd::libzstd_shared)
target_link_libraries(sonde_io PRIVATE simdjson::simdjson)
