# troupe_module(NAME [PUBLIC lib...] [PRIVATE lib...])
# Makes the library troupe_NAME, or Troupe::NAME, from every .cpp in the calling folder but main.cpp.
function(troupe_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(NOT sources)
    add_library(troupe_${name} INTERFACE)
    target_link_libraries(troupe_${name} INTERFACE ${arg_PUBLIC})
    return()
  endif()
  add_library(troupe_${name} STATIC ${sources})
  add_library(Troupe::${name} ALIAS troupe_${name})
  target_include_directories(troupe_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(troupe_${name} PUBLIC cxx_std_20)
  target_link_libraries(troupe_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# Adds each subfolder that has a CMakeLists.txt.
function(troupe_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# troupe_embed(TARGET FILE NAMESPACE FUNCTION)
# Defines `std::string_view NAMESPACE::FUNCTION()`, which gives the file's text.
function(troupe_embed target file namespace function)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${function}.cpp @ONLY CONTENT [[
#include <string_view>
namespace @namespace@ {
static constexpr char embedded_@function@[] = R"embedded(@text@)embedded";
// NOLINTNEXTLINE(misc-use-internal-linkage): a header of the module declares it
std::string_view @function@() { return embedded_@function@; }
}
]])
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
