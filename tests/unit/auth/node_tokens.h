#pragma once

#include <string_view>

// Signed by the crypto module of Node 20, for {"sub":"ann","exp":2000000000}.
namespace troupe::test::node {

inline constexpr std::string_view secret = "0123456789abcdef0123456789abcdef";
inline constexpr std::string_view hs256 =
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4iLCJleHAiOjIwMDAwMDAwMDB9.irDQpklh5VpnwgOGhPQUKKp6HEvh"
    "ZzAevD1fioW9-KI";

inline constexpr std::string_view rsa_key = R"(-----BEGIN PUBLIC KEY-----
MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8AMIIBCgKCAQEAzqpcCwhmPk1ARTvimVUv
mzpJ4QoXR6FgjcFukFDdkCoaMX5IHF4jWAfZA9X/b8USWoiTr4J39C3sn2k8Y5ld
75iXaCjnvq0gGa0fgcBBXGJnmf5zxy9VVhi6rDEDB3ZDOj3FwHWC1QaCJ5gCpTRj
N7v2H2CM4KWEajWVfjB/fF/d8l2i2K3/yevXfmwRGJ5/IZhldbfqn2BYxierEhow
G2vlseGaXAQYT4QL3k4GToh6X4L8/YIINXtVCDNdY+bHTZsGMXRVGI0JfOcPzFu2
6a+8kAgGgF98TwY8sI54O+q5DvSb5BDjcwhTldmQsV+OJdUbZ6fDebmdWzA1NeBf
2QIDAQAB
-----END PUBLIC KEY-----
)";
inline constexpr std::string_view rs256 =
    "eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhbm4iLCJleHAiOjIwMDAwMDAwMDB9.FjEbaANsjY-T0Swb_UlqnhoNndfH"
    "19eUqSmfXSIpHXOPlKeae7Ufj7Or3OvFRn6FuOrIFVrytfAltz3oPHYX5Z86oAWF7cAa7rQTqHazREicOqyKD2oOWC"
    "cCq1HokdqaCeULb8KbfLFtFun7iHGuUiaEhdc2kIOZkVsGnlMmEbheodYdLyzBAwxy232tB1HBPaSa_-SmZFQCe80p"
    "fCZBSigaSyedkwOHxRmRxDWRV2i1sQFzp2XDyO1mxHdaY35oqXpIIPj9T52StWfU2BwYUeGCY3XKcHe6qWOsSr71_D"
    "9dF4n1Cg6gxexJwtGs9KbhxW_x492oNpE-Z9YPOgUBCQ";

inline constexpr std::string_view p256_key = R"(-----BEGIN PUBLIC KEY-----
MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE430NIRxuGGiERkd3IDu/2hcKnyzc
cptUW9wcbkAx/JpxqthWbDrMf1llL16ra6Yi5frs+anhVvHOtO8toB0J0g==
-----END PUBLIC KEY-----
)";
// Its r starts with a zero byte, which a conversion to DER must drop.
inline constexpr std::string_view es256 =
    "eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJhbm4iLCJleHAiOjIwMDAwMDAwMDB9.AEqf0Cn42SQ2Xzm_yLtVv2Ui9NsX"
    "Fwz457egJvZqHeMBkQPkx5vpTOH75723Us-iK5RTT2m0Q-FADvdqI1WyEA";
// A valid signature in DER, where JWT wants r and s side by side.
inline constexpr std::string_view es256_in_der =
    "eyJhbGciOiJFUzI1NiJ9.eyJzdWIiOiJhbm4iLCJleHAiOjIwMDAwMDAwMDB9.MEUCIQD-aXragNGA3VSRidxOuZ8X"
    "bwndMUIi4EC6giaqWaZxWgIgVk6u27wnHyCXi9YtLmLvkAsnXFtnYXoTWvEJ06zgc1M";

}  // namespace troupe::test::node
