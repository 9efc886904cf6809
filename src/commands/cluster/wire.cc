#include "commands/cluster/wire.h"

#include "base/error.h"
#include "delta/actions_json.h"

namespace bayou::commands::cluster {

void Wire::Need(size_t size) const {
  if (size > unread_->size()) Fail("CLUSTER_MESSAGE_DAMAGED", "A task's message ends early.");
}

void Wire::TransferBytes(void* data, size_t size) {
  if (size == 0) return;
  if (!reads()) {
    written_.append(static_cast<const char*>(data), size);
    return;
  }
  Need(size);
  std::memcpy(data, unread_->data(), size);
  unread_->remove_prefix(size);
}

size_t Wire::TransferCount(size_t count) {
  TransferBytes(&count, sizeof(count));
  if (reads()) Need(count);
  return count;
}

void Transfer(Wire& wire, std::string& text) {
  text.resize(wire.TransferCount(text.size()));
  wire.TransferBytes(text.data(), text.size());
}

void Transfer(Wire& wire, Buffer& buffer) {
  const size_t size = wire.TransferCount(buffer.size());
  if (size != buffer.size()) buffer.Resize(size);
  wire.TransferBytes(buffer.data(), size);
}

void Transfer(Wire& wire, DataType& type) {
  TypeId id = type.id();
  auto first = static_cast<uint8_t>(type.precision());
  auto second = static_cast<uint8_t>(type.scale());
  wire(id, first, second);
  if (id >= TypeId::kStruct && id != TypeId::kVariant) {
    Schema fields = type.fields();
    wire(fields);
    const DataType kind = id == TypeId::kStruct  ? DataType::Struct({})
                          : id == TypeId::kArray ? DataType::Array({})
                                                 : DataType::Map({}, {});
    type = kind.WithFields(std::move(fields));
  } else if (id == TypeId::kDecimal) {
    type = DataType::Decimal(first, second);
  } else if (id == TypeId::kYearMonthInterval || id == TypeId::kDayTimeInterval) {
    type = DataType::Interval(id, first, second);
  } else {
    type = id;
  }
}

void Transfer(Wire& wire, Field& field) { wire(field.name, field.type, field.nullable, field.id); }

void Transfer(Wire& wire, Column& column) {
  wire(column.type, column.size, column.nulls, column.values, column.offsets, column.children);
}

void Transfer(Wire& wire, Batch& batch) { wire(batch.size, batch.columns); }

void Transfer(Wire& wire, Predicate& predicate) {
  wire(predicate.kind, predicate.column, predicate.values, predicate.children);
}

void Transfer(Wire& wire, delta::Actions& actions) {
  std::string lines = delta::SpellActions(actions);
  wire(lines);
  if (wire.reads()) actions = delta::ParseActions(lines, "a task's message");
}

void Transfer(Wire& wire, delta::DataFile& file) {
  delta::Actions actions;
  if (!wire.reads()) actions.adds.push_back(file);
  wire(actions);
  file = std::move(actions.adds.at(0));
}

}  // namespace bayou::commands::cluster
