# Each schema must still read what every released version of it wrote.

# Sets `problem` to what flatc objects to, or to nothing.
function(conform released current)
  execute_process(COMMAND ${FLATC} --conform ${released} ${current}
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(failed)
    set(problem "flatc gave ${failed}: ${output}" PARENT_SCOPE)
  else()
    set(problem "" PARENT_SCOPE)
  endif()
endfunction()

file(GLOB released_schemas ${PROTO}/released/*/*.fbs)
if(NOT released_schemas)
  message(FATAL_ERROR "There are no schemas under ${PROTO}/released.")
endif()
foreach(released IN LISTS released_schemas)
  cmake_path(GET released FILENAME name)
  conform(${released} ${PROTO}/${name})
  if(problem)
    message(FATAL_ERROR "${name} breaks ${released}. ${problem}")
  endif()
endforeach()

# The check itself must notice a breaking edit.
function(expect_caught old new)
  file(COPY ${PROTO}/common.fbs DESTINATION ${SCRATCH})
  file(READ ${PROTO}/messages.fbs schema)
  string(REPLACE "${old}" "${new}" schema "${schema}")
  file(WRITE ${SCRATCH}/messages.fbs "${schema}")
  conform(${PROTO}/released/v1/messages.fbs ${SCRATCH}/messages.fbs)
  if(NOT problem MATCHES "conform")
    message(FATAL_ERROR "Changing '${old}' to '${new}' went unnoticed. ${problem}")
  endif()
endfunction()

expect_caught("nonce: ulong" "nonce: uint")
expect_caught("gait: Gait = Run" "gait: Gait = Walk")
expect_caught("Resync = 7" "Resync = 99")
