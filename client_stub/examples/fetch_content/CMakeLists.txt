# A project that builds Troupe's client libraries as part of itself.
#
#   cmake -B build -DTROUPE_URL=file:///path/to/troupe && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(Game LANGUAGES C CXX)

set(TROUPE_URL "" CACHE STRING "Troupe's git repository")
set(TROUPE_TAG main CACHE STRING "The commit, tag or branch to build")
if(NOT TROUPE_URL)
  message(FATAL_ERROR "Give -DTROUPE_URL=URL, the address of Troupe's git repository.")
endif()

include(FetchContent)
FetchContent_Declare(Troupe GIT_REPOSITORY ${TROUPE_URL} GIT_TAG ${TROUPE_TAG})
FetchContent_MakeAvailable(Troupe)

add_executable(hello ../c/hello.c)
target_link_libraries(hello PRIVATE Troupe::troupe)

add_executable(who who.cpp)
target_link_libraries(who PRIVATE Troupe::connection)
