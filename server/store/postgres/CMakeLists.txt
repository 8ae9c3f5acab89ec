pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14)
troupe_module(postgres PUBLIC troupe_sqlite PRIVATE PkgConfig::libpq)
