troupe_module(test_keys PUBLIC troupe_test_support PRIVATE OpenSSL::Crypto)
