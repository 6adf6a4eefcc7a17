find_package(Boost 1.81 REQUIRED)
find_package(CURL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cares REQUIRED IMPORTED_TARGET GLOBAL libcares)
sonde_module(net sonde_io Boost::headers ${CMAKE_DL_LIBS} nlohmann_json::nlohmann_json OpenSSL::SSL
             PkgConfig::cares)
target_include_directories(sonde_net SYSTEM PRIVATE ${CURL_INCLUDE_DIRS}) # see curl.hpp
