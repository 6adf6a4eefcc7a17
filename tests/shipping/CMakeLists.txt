# Sonde as others get it: installed, on older processors, and through its manual.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)

# Built here too, so that the compiler's warnings and the linter see them.
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/library/*.cpp)
add_library(library_examples OBJECT ${examples})
target_link_libraries(library_examples PRIVATE sonde::sonde)

if(SONDE_SANITIZE)
  set(sanitizer_flags -DCMAKE_CXX_FLAGS=-fsanitize=${SONDE_SANITIZE})
endif()
add_test(NAME Shipping.Installs COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix
                                        ${prefix})
add_test(NAME Shipping.AnotherProjectUsesTheLibrary
         COMMAND ${here}/use-library ${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                 ${sanitizer_flags})
set_tests_properties(Shipping.Installs PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(Shipping.AnotherProjectUsesTheLibrary PROPERTIES FIXTURES_REQUIRED installed)

function(python_test name script)
  add_test(NAME Shipping.${name} COMMAND ${ARGN} python3 -B ${here}/${script})
  set_tests_properties(Shipping.${name} PROPERTIES ENVIRONMENT SONDE=$<TARGET_FILE:sonde_cli>
                                                   TIMEOUT 600)
endfunction()

# QEMU cannot map a sanitizer's shadow memory, and the manual's inputs are too large for one.
if(NOT SONDE_SANITIZE)
  # In a network of its own, the manual's ports are free and its example hosts out of reach.
  python_test(Manual manual.py unshare --map-root-user --net)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    python_test(OlderProcessors instruction_sets.py)
  endif()
endif()
