# cmake -DPACK=folder -DEXAMPLES=folder -DOUTPUT=file.cpp -P embed.cmake
# Writes the packs and defaults.toml out as string literals.
function(literal_of path result)
  file(READ ${path} text)
  set(${result} "R\"troupe_file(${text})troupe_file\"" PARENT_SCOPE)
endfunction()

function(entries_of folder result)
  set(entries "")
  file(GLOB_RECURSE names RELATIVE ${folder} ${folder}/*.toml ${folder}/*.lua ${folder}/*.md
    ${folder}/*.json)
  foreach(name IN LISTS names)
    literal_of(${folder}/${name} literal)
    string(APPEND entries "{\"${name}\", ${literal}},\n")
  endforeach()
  set(${result} "${entries}" PARENT_SCOPE)
endfunction()

entries_of(${PACK} builtin)
literal_of(${CMAKE_CURRENT_LIST_DIR}/defaults.toml defaults)
set(cases "")
set(listed "")
file(GLOB examples RELATIVE ${EXAMPLES} ${EXAMPLES}/*)
foreach(example IN LISTS examples)
  entries_of(${EXAMPLES}/${example} entries)
  string(APPEND cases "if (name == \"${example}\") { return {${entries}}; }\n")
  string(APPEND listed "\"${example}\",")
endforeach()

file(WRITE ${OUTPUT} "#include \"server/authoring/document.h\"
namespace troupe {
// NOLINTBEGIN(readability-function-size): their lines are the packs'
std::vector<SourceFile> builtin_files() { return {${builtin}}; }
std::vector<SourceFile> example_files(std::string_view name) { ${cases} return {}; }
// NOLINTEND(readability-function-size)
std::vector<std::string> example_names() { return {${listed}}; }
std::string_view authoring::defaults_toml() { return ${defaults}; }
}
")
