cmake_minimum_required(VERSION 3.25)
project(Troupe VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "An authoritative character server for multiplayer games")

option(TROUPE_SERVER "Build the server and the command-line clients" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TROUPE_WERROR "Treat warnings as errors" OFF)
set(TROUPE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Module.cmake)

add_subdirectory(proto)
add_subdirectory(shared)
add_subdirectory(client_stub)
if(TROUPE_SERVER)
  add_subdirectory(server)
endif()
if(TROUPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
