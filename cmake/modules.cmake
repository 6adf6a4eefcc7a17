# Adds each folder under `parent` that has a CMakeLists.txt.
function(sonde_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Builds the current folder as the library sonde_<name>. The other arguments are what it links.
function(sonde_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(sonde_${name} STATIC ${sources})
  target_include_directories(sonde_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
  target_link_libraries(sonde_${name} PUBLIC ${ARGN})
  target_link_libraries(sonde INTERFACE sonde_${name})
endfunction()
