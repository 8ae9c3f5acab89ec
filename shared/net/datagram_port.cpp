// Asio has no call for many datagrams at once, or for their local address, so this uses Linux's.
#include "shared/net/datagram_port.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace troupe {
namespace {

constexpr size_t datagrams_per_call = 64;
constexpr size_t max_calls_per_receive = 512;
// More than the protocol allows, so that one which is cut short here is too long for it.
constexpr size_t slot_bytes = 1280;
// A tick's datagrams wait in the kernel. It lowers this to net.core.rmem_max and wmem_max.
constexpr int kernel_buffer_bytes = 8 << 20;

struct Slot {
  union {
    sockaddr_in v4;
    sockaddr_in6 v6;
  } address;
  alignas(cmsghdr) std::array<uint8_t, CMSG_SPACE(sizeof(in6_pktinfo))> control;
  iovec vector;
  std::array<uint8_t, slot_bytes> bytes;
};

struct Slots {
  std::array<mmsghdr, datagrams_per_call> headers;
  std::array<Slot, datagrams_per_call> slots;

  msghdr& prepare(size_t index, size_t size) {
    Slot& slot = slots.at(index);
    slot.vector = {slot.bytes.data(), size};
    return headers.at(index).msg_hdr = {.msg_name = &slot.address,
                                        .msg_namelen = sizeof slot.address,
                                        .msg_iov = &slot.vector,
                                        .msg_iovlen = 1,
                                        .msg_control = slot.control.data(),
                                        .msg_controllen = slot.control.size()};
  }
};

template <class Info>
void set_control(msghdr& header, int level, int type, const Info& info) {
  cmsghdr* control = CMSG_FIRSTHDR(&header);
  *control = {.cmsg_len = CMSG_LEN(sizeof info), .cmsg_level = level, .cmsg_type = type};
  std::memcpy(CMSG_DATA(control), &info, sizeof info);
  header.msg_controllen = CMSG_SPACE(sizeof info);
}

class UdpPort final : public DatagramPort {
 public:
  explicit UdpPort(int family)
      : is_v6_(family == AF_INET6),
        fd_(socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {}
  UdpPort(const UdpPort&) = delete;
  UdpPort& operator=(const UdpPort&) = delete;
  ~UdpPort() override { close(fd_); }

  bool bind_to(const addrinfo& address, bool is_wildcard) {
    const auto set = [&](int level, int option, int value) {
      return setsockopt(fd_, level, option, &value, sizeof value) == 0;
    };
    is_wildcard_ = is_wildcard;
    return fd_ >= 0 && set(SOL_SOCKET, SO_RCVBUF, kernel_buffer_bytes) &&
           set(SOL_SOCKET, SO_SNDBUF, kernel_buffer_bytes) &&
           (!is_v6_ || set(IPPROTO_IPV6, IPV6_V6ONLY, 0)) &&
           (!is_wildcard ||
            (is_v6_ ? set(IPPROTO_IPV6, IPV6_RECVPKTINFO, 1) : set(IPPROTO_IP, IP_PKTINFO, 1))) &&
           bind(fd_, address.ai_addr, address.ai_addrlen) == 0;
  }

  void receive(const Receiver& receiver) override {
    for (size_t call = 0; call < max_calls_per_receive; ++call) {
      for (size_t index = 0; index < datagrams_per_call; ++index) in_.prepare(index, slot_bytes);
      const int count = recvmmsg(fd_, in_.headers.data(), datagrams_per_call, 0, nullptr);
      for (int index = 0; index < count; ++index) {
        Slot& slot = in_.slots.at(index);
        const mmsghdr& header = in_.headers.at(index);
        receiver(path_of(slot, header.msg_hdr), std::span(slot.bytes).first(header.msg_len));
      }
      if (count < static_cast<int>(datagrams_per_call)) return;
    }
  }

  void send(const DatagramPath& to, std::span<const uint8_t> bytes) override {
    TROUPE_ASSERT(bytes.size() <= slot_bytes);
    Slot& slot = out_.slots.at(gathered_);
    msghdr& header = out_.prepare(gathered_, bytes.size());
    std::ranges::copy(bytes, slot.bytes.begin());
    if (is_v6_) {
      slot.address.v6 = {.sin6_family = AF_INET6, .sin6_port = to.port, .sin6_scope_id = to.scope};
      std::memcpy(&slot.address.v6.sin6_addr, to.remote.data(), sizeof(in6_addr));
      in6_pktinfo info{};
      std::memcpy(&info.ipi6_addr, to.local.data(), sizeof(in6_addr));
      set_control(header, IPPROTO_IPV6, IPV6_PKTINFO, info);
    } else {
      slot.address.v4 = {.sin_family = AF_INET, .sin_port = to.port};
      std::memcpy(&slot.address.v4.sin_addr, to.remote.data(), sizeof(in_addr));
      in_pktinfo info{};
      std::memcpy(&info.ipi_spec_dst, to.local.data(), sizeof(in_addr));
      set_control(header, IPPROTO_IP, IP_PKTINFO, info);
    }
    if (!is_wildcard_) header.msg_controllen = 0;
    if (++gathered_ == datagrams_per_call) flush();
  }

  // A call stops at the first that fails, which must not hold up the rest.
  void flush() override {
    for (size_t done = 0; done < gathered_;) {
      const auto left = static_cast<unsigned>(gathered_ - done);
      done += std::max(sendmmsg(fd_, &out_.headers.at(done), left, 0), 1);
    }
    gathered_ = 0;
  }

 private:
  DatagramPath path_of(const Slot& slot, const msghdr& header) const {
    const cmsghdr* control = CMSG_FIRSTHDR(&header);
    DatagramPath path{.port = is_v6_ ? slot.address.v6.sin6_port : slot.address.v4.sin_port};
    if (is_v6_) {
      path.scope = slot.address.v6.sin6_scope_id;
      std::memcpy(path.remote.data(), &slot.address.v6.sin6_addr, sizeof(in6_addr));
      if (control != nullptr)
        std::memcpy(path.local.data(), CMSG_DATA(control) + offsetof(in6_pktinfo, ipi6_addr),
                    sizeof(in6_addr));
    } else {
      std::memcpy(path.remote.data(), &slot.address.v4.sin_addr, sizeof(in_addr));
      if (control != nullptr)
        std::memcpy(path.local.data(), CMSG_DATA(control) + offsetof(in_pktinfo, ipi_spec_dst),
                    sizeof(in_addr));
    }
    return path;
  }

  bool is_v6_;
  bool is_wildcard_ = false;
  int fd_;
  Slots in_{};
  Slots out_{};
  size_t gathered_ = 0;
};

}  // namespace

Result<std::unique_ptr<DatagramPort>> open_datagram_port(const Endpoint& endpoint) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error =
          getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &found))
    return refuse(Error::bad_request, "{}", gai_strerror(error));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address(found, freeaddrinfo);
  auto port = std::make_unique<UdpPort>(address->ai_family);
  if (!port->bind_to(*address, endpoint.host == "0.0.0.0" || endpoint.host == "::"))
    return refuse(Error::bad_request, "{}", std::generic_category().message(errno));
  return port;
}

}  // namespace troupe
