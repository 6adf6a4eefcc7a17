# A project of its own, which uses an installed Sonde.
cmake_minimum_required(VERSION 3.25)
project(sonde_examples LANGUAGES CXX)

find_package(sonde 0.1 REQUIRED)

foreach(example find_fault find_change)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE sonde::sonde)
endforeach()
