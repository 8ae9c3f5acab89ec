include(GNUInstallDirs)

# libtroupe.so. Its SONAME changes only if the ABI breaks, whatever the release is called.
add_library(troupe_library SHARED connection_calls.cpp $<TARGET_OBJECTS:troupe_c>)
add_library(Troupe::troupe ALIAS troupe_library)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(troupe_library PROPERTIES
  OUTPUT_NAME troupe EXPORT_NAME troupe SOVERSION 1 VERSION 1.${PROJECT_VERSION}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib LINK_DEPENDS ${exports})
target_include_directories(troupe_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/client_stub/c/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(troupe_library PRIVATE troupe_c troupe_connection)
target_link_options(troupe_library PRIVATE LINKER:--version-script=${exports})
