find_package(ICU REQUIRED COMPONENTS uc i18n)
troupe_module(names PUBLIC troupe_core PRIVATE ICU::uc ICU::i18n)
