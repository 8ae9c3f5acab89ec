# Only the programs use it, so a game that embeds the client does without ICU.
if(NOT TROUPE_SERVER)
  return()
endif()
find_package(ICU REQUIRED COMPONENTS uc i18n)
troupe_module(names PUBLIC troupe_core PRIVATE ICU::uc ICU::i18n)
