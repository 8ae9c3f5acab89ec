find_program(ESBUILD esbuild REQUIRED)

set(out ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.ts style/*.css)
add_custom_command(OUTPUT files.cpp
  BYPRODUCTS main.js main.css
  COMMAND ${ESBUILD} src/main.ts style/main.css --bundle --format=esm --target=es2022
    --entry-names=[name] --outdir=${out} --log-level=warning
  COMMAND ${CMAKE_COMMAND} -DBUILT=${out} -P embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${sources} index.html icon.svg tsconfig.json embed.cmake
  COMMENT "Bundling the console"
  VERBATIM)

add_library(troupe_console STATIC ${out}/files.cpp)
target_include_directories(troupe_console PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_features(troupe_console PUBLIC cxx_std_20)
