# cmake -DBUILT=folder -P embed.cmake
# Writes the console's files out as string literals, into files.cpp in that folder.
function(embed route type file)
  file(READ ${file} text)
  set(entries "${entries}{\"${route}\", \"${type}; charset=utf-8\", R\"troupe_web(${text})troupe_web\"},\n"
    PARENT_SCOPE)
endfunction()

embed(/ text/html index.html)
embed(/console/icon.svg image/svg+xml icon.svg)
embed(/console/main.css text/css ${BUILT}/main.css)
embed(/console/main.js text/javascript ${BUILT}/main.js)

file(WRITE ${BUILT}/files.cpp "#include \"server/console/files.h\"
std::vector<troupe::ConsoleFile> troupe::console_files() { return {${entries}}; }
")
