find_package(ZLIB REQUIRED)
sonde_module(web sonde_io ZLIB::ZLIB)

set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB assets CONFIGURE_DEPENDS ${web}/*.css ${web}/draw/* ${web}/page/* ${web}/report/*
     ${web}/vendor/*)
add_custom_command(
  OUTPUT assets.cpp
  COMMAND ${CMAKE_COMMAND} -DWEB=${web} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${assets})
target_sources(sonde_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
