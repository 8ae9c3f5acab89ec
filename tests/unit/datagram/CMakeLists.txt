troupe_test(datagram troupe_cipher)
