# find_package(sonde) gives the target sonde::sonde. The library is static, so a program links
# these too; none of their headers is needed.
include(CMakeFindDependencyMacro)
foreach(dependency absl fmt hwy simdjson TBB ZLIB zstd)
  find_dependency(${dependency})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/sonde-targets.cmake)
