cmake_minimum_required(VERSION 3.25)
project(
  sonde
  VERSION 0.1.0
  DESCRIPTION "finds what is broken now in a mesh, and when behaviour changed"
  LANGUAGES CXX)

option(SONDE_DEVELOPER "Build the tests and the benchmarks" OFF)
option(SONDE_WERROR "Treat warnings as errors" OFF)
set(SONDE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
if(SONDE_WERROR)
  add_compile_options(-Werror)
endif()
if(SONDE_SANITIZE)
  add_compile_options(-fsanitize=${SONDE_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SONDE_SANITIZE})
endif()

include(cmake/modules.cmake)

# Every module adds itself to this target, which the command and the tests link.
add_library(sonde INTERFACE)

# The modules behind include/sonde, which is all that other programs get.
set(library_modules base io lowrank mesh series jobs)
list(TRANSFORM library_modules PREPEND sonde_ OUTPUT_VARIABLE library_targets)
add_library(sonde_library INTERFACE)
add_library(sonde::sonde ALIAS sonde_library)
target_compile_features(sonde_library INTERFACE cxx_std_20)
target_include_directories(sonde_library
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(sonde_library INTERFACE $<LINK_ONLY:sonde_mesh> $<LINK_ONLY:sonde_jobs>)

if(NOT PROJECT_IS_TOP_LEVEL)
  foreach(module IN LISTS library_modules)
    add_subdirectory(src/${module})
  endforeach()
  return()
endif()

sonde_add_subdirectories(src)
include(cmake/install.cmake)
include(cmake/package.cmake)

if(SONDE_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/shipping)
  add_subdirectory(bench)
endif()
