#include "tests/unit/datagram/known_answers.h"

#include <algorithm>
#include <tuple>

#include "shared/cipher/system_cipher.h"
#include "shared/datagram/envelope.h"

namespace troupe::datagram {
namespace {

Bytes from_hex(const std::string& hex) {
  Bytes bytes;
  for (size_t at = 0; at < hex.size(); at += 2)
    bytes.push_back(static_cast<uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
  return bytes;
}

template <class Array>
Array array_from_hex(const std::string& hex) {
  Array array{};
  std::ranges::copy(from_hex(hex), array.begin());
  return array;
}

struct GcmCase {
  std::string name;
  std::string key;
  std::string nonce;
  std::string header;
  std::string plain;
  std::string sealed;  // with its tag
};

// Test cases 1 to 4 of McGrew and Viega's specification of GCM.
std::vector<GcmCase> gcm_cases() {
  const std::string zeros(32, '0');
  const std::string key = "feffe9928665731c6d6a8f9467308308";
  const std::string nonce = "cafebabefacedbaddecaf888";
  const std::string plain =
      "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
      "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39";
  const std::string sealed =
      "42831ec2217774244b7221b784d0d49ce3aa212f2c02a4e035c17e2329aca12e"
      "21d514b25466931c7d8f6a5aac84aa051ba30b396a0aac973d58e091";
  return {{"case 1", zeros, zeros.substr(8), "", "", "58e2fccefa7e3061367f1d57a4e7455a"},
          {"case 2", zeros, zeros.substr(8), "", zeros,
           "0388dace60b6a392f328c2b971b2fe78ab6e47d42cec13bdf53a67b21257bddf"},
          {"case 3", key, nonce, "", plain + "1aafd255",
           sealed + "473f59854d5c2af327cd64a62cf35abd2ba6fab4"},
          {"case 4", key, nonce, "feedfacedeadbeeffeedfacedeadbeefabaddad2", plain,
           sealed + "5bc94fbc3221a5db94fae95ae7121a47"}};
}

// One cipher does it all, since neither a refusal nor a change of direction may leave a trace.
void check_gcm(const GcmCase& known, std::vector<std::string>& wrong) {
  const std::unique_ptr<Cipher> cipher = system_cipher()(array_from_hex<Key>(known.key));
  const auto nonce = array_from_hex<Nonce>(known.nonce);
  const Bytes header = from_hex(known.header);
  const Bytes plain = from_hex(known.plain);
  const Bytes sealed = from_hex(known.sealed);
  for (size_t index = 0; index < header.size() + sealed.size(); ++index) {
    Bytes front = header;
    Bytes text = sealed;
    (index < front.size() ? front[index] : text[index - front.size()]) ^= 1;
    if (cipher->open(nonce, front, text))
      wrong.push_back(known.name + " opens with a change to byte " + std::to_string(index));
  }
  Bytes text = plain;
  text.resize(plain.size() + tag_bytes);
  cipher->seal(nonce, header, text);
  if (text != sealed) wrong.push_back(known.name + " is sealed wrongly");
  text = sealed;
  if (!cipher->open(nonce, header, text) || !std::equal(plain.begin(), plain.end(), text.begin()))
    wrong.push_back(known.name + " does not open");
}

void check_fixed(End sender, const std::string& hex, std::vector<std::string>& wrong) {
  const bool is_client = sender == End::client;
  const std::string name = is_client ? "the client's datagram" : "the server's datagram";
  const auto at = [](End end) {
    const auto key = array_from_hex<Key>("000102030405060708090a0b0c0d0e0f");
    return Envelopes(end, 0x11223344, system_cipher()(key));
  };
  const Bytes items{7, 'a', 'b', 'c'};
  Contents contents{.wants_answer = is_client,
                    .loss = 5,
                    .heard = 0x102,
                    .wanted = 0x304,
                    .first = 0x506,
                    .items = items};
  if (is_client) contents.token = 0x0102030405060708;
  Bytes bytes;
  at(sender).seal(contents, bytes);
  if (bytes != from_hex(hex)) wrong.push_back(name + " is sealed wrongly");

  bytes = from_hex(hex);
  const std::optional<Contents> got = at(is_client ? End::server : End::client).open(bytes);
  const auto head = [](const Contents& of) {
    return std::tie(of.wants_answer, of.loss, of.heard, of.wanted, of.token, of.first);
  };
  if (!got || head(*got) != head(contents) || !std::ranges::equal(got->items, items))
    wrong.push_back(name + " does not open");
}

}  // namespace

std::vector<std::string> wrong_answers() {
  if (system_cipher() == nullptr) return {"there is no cipher"};
  std::vector<std::string> wrong;
  for (const GcmCase& known : gcm_cases()) check_gcm(known, wrong);
  // Python's `cryptography` sealed these, so they owe nothing to Envelopes.
  check_fixed(End::client,
              "44332211010000004fb8db0499b5946b10a33ede71e9d48b"
              "87abbbbcea99c1da601aabfa1c517596d08fe777",
              wrong);
  check_fixed(End::server, "010000005ae21bcd1f51cc6c919c71ef3766f8110064027673a9f4ff397bff8f",
              wrong);
  return wrong;
}

}  // namespace troupe::datagram
