# The build of Lua as C++ raises errors as exceptions, so destructors run on the way out.
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4-c++)

troupe_module(lua PUBLIC troupe_content nlohmann_json::nlohmann_json PRIVATE PkgConfig::lua)
troupe_embed(troupe_lua prelude.lua troupe::lua prelude_text)
