# One program per file: bench/solver.cpp becomes build/bench/solver.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE sonde)
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name})
endforeach()
