troupe_test(net troupe_net troupe_test_keys troupe_test_proxy OpenSSL::SSL)
