find_package(GTest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC sonde GTest::gmock_main)
target_compile_definitions(test_support PRIVATE SONDE_BINARY="$<TARGET_FILE:sonde_cli>"
                                                SONDE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program per folder of tests.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
include(GoogleTest)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_compile_options(${folder}_tests PRIVATE -O1) # a third of the compile time
  target_link_libraries(${folder}_tests PRIVATE test_support)
  add_dependencies(${folder}_tests sonde_cli)
  gtest_discover_tests(${folder}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endforeach()

# For scripts/fuzz, which configures with Clang.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/libfuzzer.cpp fuzz/targets.cpp fuzz/monitor_targets.cpp)
target_include_directories(fuzzer PRIVATE .)
target_link_libraries(fuzzer PRIVATE sonde_jobs sonde_monitor sonde_prometheus -fsanitize=fuzzer)

# The page and the reports, in a browser.
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/tests/*.test.js)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME Web.${name} COMMAND node ${script})
  set_tests_properties(Web.${name} PROPERTIES ENVIRONMENT SONDE=$<TARGET_FILE:sonde_cli> TIMEOUT 600)
endforeach()
