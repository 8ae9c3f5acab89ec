#include "shared/net/websocket.h"

#include <openssl/rand.h>
#include <wslay/wslay.h>

#include <algorithm>
#include <string>

#include "shared/core/utf8.h"

namespace troupe::net {
namespace {

constexpr uint64_t max_control_bytes = 125;

using Codec = std::unique_ptr<wslay_frame_context, decltype(&wslay_frame_context_free)>;

// wslay refuses a length that is not in its shortest form, so this is exact.
uint64_t header_size(const wslay_frame_iocb& frame) {
  const uint64_t extended = frame.payload_length < 126 ? 0 : frame.payload_length < 65536 ? 2 : 8;
  return 2 + extended + (frame.mask != 0 ? 4 : 0);
}

bool is_control(uint8_t opcode) {
  return opcode == WSLAY_CONNECTION_CLOSE || opcode == WSLAY_PING || opcode == WSLAY_PONG;
}

bool may_be_sent(int close_code) {
  return (close_code >= 1000 && close_code <= 1003) || (close_code >= 1007 && close_code <= 1014) ||
         (close_code >= 3000 && close_code <= 4999);
}

class WebSocket final : public Layer {
 public:
  explicit WebSocket(Role role) : role_(role) {}

  Result<> receive(ByteView bytes, Bytes& up, Bytes& down) override {
    if (bytes.empty()) return {};
    if (!reader_) reader_ = new_codec();
    in_ = bytes;
    unframed_bytes_ += bytes.size();
    for (;;) {
      wslay_frame_iocb piece{};
      const ssize_t result = wslay_frame_recv(reader_.get(), &piece);
      if (result >= 0) {
        TROUPE_TRY(take(piece, up, down));
      } else if (result != WSLAY_ERR_WANT_READ) {
        return fail(WSLAY_CODE_PROTOCOL_ERROR, "a frame's length is malformed", down);
      } else if (in_.empty()) {
        break;
      }
    }
    // A codec holds 4 KiB, which is of no use between frames.
    if (unframed_bytes_ == 0) reader_.reset();
    return {};
  }

  bool has_opened() const override { return true; }
  void send(ByteView bytes, Bytes& down) override { write(WSLAY_BINARY_FRAME, bytes, down); }
  void close(Bytes& down) override { write_close(WSLAY_CODE_NORMAL_CLOSURE, "", down); }

 private:
  Codec new_codec() {
    static constexpr wslay_frame_callbacks callbacks{
        .send_callback =
            [](const uint8_t* bytes, size_t size, int, void* self) {
              append(*static_cast<WebSocket*>(self)->out_, ByteView(bytes, size));
              return static_cast<ssize_t>(size);
            },
        .recv_callback =
            [](uint8_t* buffer, size_t capacity, int, void* self) {
              ByteView& in = static_cast<WebSocket*>(self)->in_;
              const size_t size = std::min(capacity, in.size());
              std::copy_n(in.begin(), size, buffer);
              in = in.subspan(size);
              return static_cast<ssize_t>(size);
            },
        .genmask_callback =
            [](uint8_t* mask, size_t size, void*) {
              return RAND_bytes(mask, static_cast<int>(size)) == 1 ? 0 : -1;
            },
    };
    wslay_frame_context* codec = nullptr;
    TROUPE_ASSERT(wslay_frame_context_init(&codec, &callbacks, this) == 0);
    return {codec, wslay_frame_context_free};
  }

  // One piece of a frame's payload, with that frame's header.
  Result<> take(const wslay_frame_iocb& piece, Bytes& up, Bytes& down) {
    if (const std::string_view fault = fault_in(piece); !fault.empty()) {
      return fail(WSLAY_CODE_PROTOCOL_ERROR, fault, down);
    }
    if (piece.opcode == WSLAY_TEXT_FRAME) {
      return fail(WSLAY_CODE_UNSUPPORTED_DATA, "messages must be binary, not text", down);
    }
    append(is_control(piece.opcode) ? control_ : up, ByteView(piece.data, piece.data_length));
    payload_seen_ += piece.data_length;
    if (payload_seen_ < piece.payload_length) return {};

    payload_seen_ = 0;
    unframed_bytes_ -= header_size(piece) + piece.payload_length;
    if (!is_control(piece.opcode)) {
      in_message_ = piece.fin == 0;
      return {};
    }
    const Bytes payload = std::exchange(control_, {});
    if (piece.opcode == WSLAY_CONNECTION_CLOSE) return take_close(payload, down);
    if (piece.opcode == WSLAY_PING) write(WSLAY_PONG, payload, down);
    return {};
  }

  std::string_view fault_in(const wslay_frame_iocb& frame) const {
    if (frame.rsv != 0) return "a frame has reserved bits set";
    if ((frame.mask != 0) != (role_ == Role::server)) {
      return "a client's frames must be masked, and a server's must not";
    }
    if (is_control(frame.opcode)) {
      const bool fits = frame.fin != 0 && frame.payload_length <= max_control_bytes;
      return fits ? "" : "a control frame is fragmented or over 125 bytes";
    }
    if (frame.opcode > WSLAY_BINARY_FRAME) return "a frame has an unknown opcode";
    if ((frame.opcode == WSLAY_CONTINUATION_FRAME) != in_message_) {
      return "a message's fragments are out of order";
    }
    return "";
  }

  Result<> take_close(const Bytes& payload, Bytes& down) {
    const int code = payload.size() < 2 ? WSLAY_CODE_NORMAL_CLOSURE : payload[0] << 8 | payload[1];
    if (payload.size() == 1 || !may_be_sent(code)) {
      return fail(WSLAY_CODE_PROTOCOL_ERROR, "a close frame has an invalid code", down);
    }
    const std::string reason(payload.begin() + (payload.empty() ? 0 : 2), payload.end());
    if (!is_valid_utf8(reason)) {
      return fail(WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA, "a close reason is not UTF-8", down);
    }
    write_close(code, "", down);
    if (code == WSLAY_CODE_NORMAL_CLOSURE) return refuse(Error::disconnected, "{}", closed_by_peer);
    return refuse(Error::disconnected, "{} with WebSocket code {} \"{}\"", closed_by_peer, code,
                  printable(reason, max_control_bytes));
  }

  Refused fail(int code, std::string_view reason, Bytes& down) {
    write_close(code, reason, down);
    return refuse(Error::disconnected, "WebSocket failed ({})", reason);
  }

  void write_close(int code, std::string_view reason, Bytes& down) {
    Bytes payload{static_cast<uint8_t>(code >> 8), static_cast<uint8_t>(code)};
    append(payload, reason);
    write(WSLAY_CONNECTION_CLOSE, payload, down);
    close_sent_ = true;
  }

  void write(uint8_t opcode, ByteView payload, Bytes& down) {
    if (close_sent_) return;
    out_ = &down;
    wslay_frame_iocb frame{.fin = 1,
                           .opcode = opcode,
                           .payload_length = payload.size(),
                           .mask = role_ == Role::client,
                           .data = payload.data(),
                           .data_length = payload.size()};
    TROUPE_ASSERT(wslay_frame_send(new_codec().get(), &frame) == std::ssize(payload));
  }

  Role role_;
  bool in_message_ = false;  // a fragment has come, and not yet the last
  bool close_sent_ = false;
  Codec reader_{nullptr, wslay_frame_context_free};
  uint64_t unframed_bytes_ = 0;  // received since the end of the last whole frame
  uint64_t payload_seen_ = 0;
  Bytes control_;
  // Those of the call in progress, for wslay's callbacks.
  ByteView in_;
  Bytes* out_ = nullptr;
};

}  // namespace

std::unique_ptr<Layer> websocket_frames(Role role) {
  return std::make_unique<WebSocket>(role);
}

}  // namespace troupe::net
