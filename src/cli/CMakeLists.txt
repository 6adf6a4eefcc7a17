find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sonde_cli ${sources})
target_link_libraries(sonde_cli PRIVATE sonde CLI11::CLI11)
set_source_files_properties(command.cpp PROPERTIES COMPILE_DEFINITIONS
                                                   SONDE_VERSION="${PROJECT_VERSION}")
set_target_properties(sonde_cli PROPERTIES OUTPUT_NAME sonde RUNTIME_OUTPUT_DIRECTORY
                                                             ${PROJECT_BINARY_DIR})
