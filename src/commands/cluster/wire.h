// Values as bytes, for another process of the same program. One function `Transfer(Wire&, T&)`
// both writes and reads each type, so that the two cannot disagree.

#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/column.h"
#include "base/predicate.h"
#include "delta/actions.h"

namespace bayou::commands::cluster {

class Wire {
 public:
  // For writing.
  Wire() = default;
  // For reading. Bytes that end early are CLUSTER_MESSAGE_DAMAGED.
  explicit Wire(std::string_view bytes) : unread_(bytes) {}

  bool reads() const { return unread_.has_value(); }
  std::string TakeWritten() { return std::move(written_); }

  template <typename... Values>
  void operator()(Values&... values) {
    (Transfer(*this, values), ...);
  }

  void TransferBytes(void* data, size_t size);
  // Writes `count` and returns it, or reads one. At least as many bytes must follow.
  size_t TransferCount(size_t count);

 private:
  void Need(size_t size) const;

  std::string written_;
  std::optional<std::string_view> unread_;
};

template <typename T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Int128>
void Transfer(Wire& wire, T& number) {
  wire.TransferBytes(&number, sizeof(number));
}

inline void Transfer(Wire&, std::monostate&) {}
void Transfer(Wire& wire, std::string& text);
void Transfer(Wire& wire, Buffer& buffer);
void Transfer(Wire& wire, DataType& type);
// Without its metadata.
void Transfer(Wire& wire, Field& field);
void Transfer(Wire& wire, Column& column);
void Transfer(Wire& wire, Batch& batch);
void Transfer(Wire& wire, Predicate& predicate);
// These take the form that they have in the log.
void Transfer(Wire& wire, delta::Actions& actions);
void Transfer(Wire& wire, delta::DataFile& file);

template <typename T>
void Transfer(Wire& wire, std::vector<T>& items) {
  items.resize(wire.TransferCount(items.size()));
  for (T& item : items) {
    wire(item);
  }
}

template <typename T>
void Transfer(Wire& wire, std::optional<T>& value) {
  bool is_present = value.has_value();
  wire(is_present);
  if (is_present) wire(value ? *value : value.emplace());
}

template <typename... Alternatives>
void Transfer(Wire& wire, std::variant<Alternatives...>& value) {
  auto wanted = static_cast<uint8_t>(value.index());
  wire(wanted);
  uint8_t index = 0;
  if (wire.reads())
    ((index++ == wanted ? void(value.template emplace<Alternatives>()) : void()), ...);
  std::visit(wire, value);
}

}  // namespace bayou::commands::cluster
