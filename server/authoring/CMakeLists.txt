find_package(ICU REQUIRED COMPONENTS uc)
find_package(tomlplusplus REQUIRED)

troupe_module(authoring PUBLIC troupe_derive troupe_sheet
  PRIVATE troupe_lua troupe_wire troupe_text troupe_names ICU::uc tomlplusplus::tomlplusplus)

set(pack ${PROJECT_SOURCE_DIR}/content)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB_RECURSE pack_files CONFIGURE_DEPENDS ${pack}/*.toml ${examples}/*)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DPACK=${pack} -DEXAMPLES=${examples} -DOUTPUT=${embedded}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${pack_files} defaults.toml embed.cmake
  COMMENT "Embedding the built-in packs"
  VERBATIM)
target_sources(troupe_authoring PRIVATE ${embedded})
