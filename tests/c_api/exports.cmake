# The library exports what the header declares and nothing else, under its permanent name.
file(READ ${HEADER} header)
string(REGEX MATCHALL "\nTROUPE_API [^(]+" declared "${header}")
list(TRANSFORM declared REPLACE "^.*[ \n]" "")
list(APPEND declared TROUPE_1)
list(SORT declared)

execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" exported "${symbols}")
list(TRANSFORM exported REPLACE "[@ ].*$" "")
# Some linkers list the version's own name, and some do not.
list(APPEND exported TROUPE_1)
list(REMOVE_DUPLICATES exported)
list(SORT exported)
if(NOT exported STREQUAL declared)
  message(FATAL_ERROR "Exported: ${exported}\nDeclared: ${declared}")
endif()

execute_process(COMMAND ${READELF} --dynamic ${LIBRARY}
  OUTPUT_VARIABLE dynamic COMMAND_ERROR_IS_FATAL ANY)
if(NOT dynamic MATCHES "SONAME[^\n]*\\[libtroupe\\.so\\.1\\]")
  message(FATAL_ERROR "The SONAME is not libtroupe.so.1:\n${dynamic}")
endif()
if(dynamic MATCHES "libicu|libsqlite|libspdlog")
  message(FATAL_ERROR "The library needs ${CMAKE_MATCH_0}, which is the server's.")
endif()
