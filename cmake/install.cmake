# What `cmake --install` lays down, in three components: program, library and services.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS sonde_cli)
add_custom_command(
  OUTPUT sonde.1.gz
  COMMAND sonde_cli reference man > sonde.1
  COMMAND gzip --best --no-name --force sonde.1
  DEPENDS sonde_cli)
add_custom_target(sonde_man ALL DEPENDS sonde.1.gz)
install(FILES ${PROJECT_BINARY_DIR}/sonde.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES deploy/completion/sonde.bash DESTINATION ${share}/bash-completion/completions)
install(FILES deploy/completion/_sonde DESTINATION ${share}/zsh/vendor-completions)
install(FILES deploy/completion/sonde.fish DESTINATION ${share}/fish/vendor_completions.d)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(FILES web/vendor/uPlot.LICENSE TYPE DOC)
install(DIRECTORY docs examples deploy TYPE DOC REGEX "deploy/(completion|debian)" EXCLUDE)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sonde)
set_target_properties(sonde_library PROPERTIES EXPORT_NAME sonde)
install(TARGETS sonde_library ${library_targets} EXPORT sonde-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sonde TYPE INCLUDE)
install(EXPORT sonde-targets NAMESPACE sonde:: DESTINATION ${package_folder})
write_basic_package_version_file(sonde-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/sonde-config.cmake ${PROJECT_BINARY_DIR}/sonde-config-version.cmake
        DESTINATION ${package_folder})

# These go outside the prefix, so only the Debian package has them.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME services)
install(FILES deploy/systemd/sonde-server.service deploy/systemd/sonde-agent.service
        DESTINATION /lib/systemd/system EXCLUDE_FROM_ALL)
install(FILES deploy/systemd/sonde.yml deploy/systemd/agent.yml deploy/systemd/agent.env
        DESTINATION /etc/sonde EXCLUDE_FROM_ALL)
