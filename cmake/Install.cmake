# The installation: the program, the firmware and its SDKs, and the CMake package.

include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/edgevp)

# The program finds share/ from its own place, so these two folders are not options.
install(TARGETS edgevp EXPORT edgevp RUNTIME DESTINATION bin)
install(DIRECTORY ${EDGEVP_SHARE_DIR} DESTINATION share USE_SOURCE_PERMISSIONS)
install(DIRECTORY examples DESTINATION share/edgevp)
install(DIRECTORY python/edgevp DESTINATION lib/python3/dist-packages PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/edgevp)
install(FILES README.md DESTINATION share/doc/edgevp)
install(FILES LICENSE DESTINATION share/doc/edgevp RENAME copyright)

get_property(libraries GLOBAL PROPERTY EDGEVP_LIBRARIES)
install(TARGETS ${libraries} EXPORT edgevp ARCHIVE DESTINATION lib/edgevp)
install(CODE "set(root [[${PROJECT_SOURCE_DIR}]])\nset(compat [[${EDGEVP_COMPAT_INCLUDE_DIR}]])")
install(SCRIPT cmake/InstallHeaders.cmake)
install(EXPORT edgevp NAMESPACE edgevp:: DESTINATION ${package_dir} FILE edgevp-targets.cmake)

write_basic_package_version_file(edgevp-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY cmake/verilog DESTINATION ${package_dir})
install(FILES
  cmake/edgevp-config.cmake cmake/Dependencies.cmake cmake/SystemC.cmake cmake/TrainingFirmware.cmake cmake/Verilog.cmake
  ${PROJECT_BINARY_DIR}/edgevp-config-version.cmake
  DESTINATION ${package_dir})
