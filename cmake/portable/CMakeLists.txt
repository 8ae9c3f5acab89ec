# The part of Troupe that does no I/O, for any compiler. It needs only header libraries, so it
# cross-compiles: tools/build-portable configures it.
cmake_minimum_required(VERSION 3.25)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
string(REGEX REPLACE "/$" "" root ${root})
file(STRINGS ${root}/CMakeLists.txt declaration REGEX "^project\\(Troupe VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${declaration}")
project(Troupe VERSION ${version} LANGUAGES CXX)
# The modules take their include path from this.
set(PROJECT_SOURCE_DIR ${root})

include(${root}/cmake/Toolchain.cmake)
include(${root}/cmake/Module.cmake)

# The folder that holds these also holds the host's C library, which a cross-compiler must not
# see. So each gets a link in a folder of our own.
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE NEVER)
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(header fmt/format.h tl/expected.hpp nlohmann/json.hpp flatbuffers/flatbuffers.h)
  cmake_path(GET header PARENT_PATH library)
  find_path(TROUPE_${library}_HEADERS ${header} PATHS /usr/local/include /usr/include REQUIRED)
  file(CREATE_LINK ${TROUPE_${library}_HEADERS}/${library} ${headers}/${library} SYMBOLIC)
endforeach()
set(FLATBUFFERS_INCLUDE_DIR ${headers})
foreach(library fmt::fmt tl::expected nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
  target_include_directories(${library} INTERFACE ${headers})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)

if(EMSCRIPTEN)
  # A bare module with no generated JavaScript: its few imports are WASI's.
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
  set(CMAKE_EXECUTABLE_SUFFIX .wasm)
  add_link_options(-sSTANDALONE_WASM -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=1MB -sINITIAL_MEMORY=4MB)
endif()

add_subdirectory(${root}/proto proto)
foreach(module core content sheet presence derive command wire frames datagram cipher replica text)
  add_subdirectory(${root}/shared/${module} shared/${module} EXCLUDE_FROM_ALL)
endforeach()
add_subdirectory(${root}/tests/cross tests/cross)
add_subdirectory(${root}/client_stub/c client_stub/c EXCLUDE_FROM_ALL)
if(EMSCRIPTEN)
  add_subdirectory(${root}/client_stub/js/wasm client_stub/js/wasm)
  return()
endif()

# The C API without its built-in connection, such as troupe.dll.
add_library(troupe_library SHARED $<TARGET_OBJECTS:troupe_c>)
set_target_properties(troupe_library PROPERTIES OUTPUT_NAME troupe LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY lib ARCHIVE_OUTPUT_DIRECTORY lib)
target_link_libraries(troupe_library PRIVATE troupe_c)
if(MINGW)
  # It then needs no DLL but Windows's own.
  set_target_properties(troupe_library PROPERTIES PREFIX "")
  target_link_options(troupe_library PRIVATE -static -s)
endif()
