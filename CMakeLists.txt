cmake_minimum_required(VERSION 3.25)
project(sonde VERSION 0.1.0 LANGUAGES CXX)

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

# Every module adds itself to this target, which is what a program links.
add_library(sonde INTERFACE)
add_library(sonde::sonde ALIAS sonde)
sonde_add_subdirectories(src)

if(SONDE_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
