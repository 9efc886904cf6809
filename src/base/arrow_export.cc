#include "base/arrow_export.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/heap.h"

namespace bayou {
namespace {

// What an ArrowSchema or an ArrowArray points to. A consumer may move a child out and release it
// by itself, so each node owns only its own memory.
template <typename Node>
struct Owner {
  ~Owner() {
    for (Node& child : children) {
      if (child.release != nullptr) child.release(&child);
    }
  }

  void AddChild(const Node& child) { pointers.push_back(&children.emplace_back(child)); }

  std::deque<Node> children;
  std::vector<Node*> pointers;
};

struct SchemaOwner : Owner<ArrowSchema> {
  std::string format;
  std::string name;
};

struct ArrayOwner : Owner<ArrowArray> {
  std::shared_ptr<const Batch> batch;
  std::vector<const void*> buffers;
  Buffer validity;
  Buffer converted;
};

template <typename OwnerType, typename Node>
void Release(Node* node) {
  delete static_cast<OwnerType*>(node->private_data);
  node->release = nullptr;
}

std::string FormatOf(const DataType& type) {
  switch (type.id()) {
    case TypeId::kVoid:
      return "n";
    case TypeId::kBoolean:
      return "b";
    case TypeId::kByte:
      return "c";
    case TypeId::kShort:
      return "s";
    case TypeId::kInteger:
      return "i";
    case TypeId::kLong:
      return "l";
    case TypeId::kFloat:
      return "f";
    case TypeId::kDouble:
      return "g";
    case TypeId::kDecimal:
      return Format("d:{},{}", type.precision(), type.scale());
    case TypeId::kString:
      return "u";
    case TypeId::kBinary:
      return "z";
    case TypeId::kDate:
      return "tdD";
    case TypeId::kTimestamp:
      return "tsu:UTC";
    case TypeId::kTimestampNtz:
      return "tsu:";
    case TypeId::kYearMonthInterval:
      return "tiM";
    case TypeId::kDayTimeInterval:
      return "tDu";
    case TypeId::kArray:
      return "+l";
    case TypeId::kMap:
      return "+m";
    case TypeId::kStruct:
    case TypeId::kVariant:
      return "+s";
  }
  FailInternally("Unknown type");
}

ArrowSchema ExportField(const Field& field) {
  auto owner = std::make_unique<SchemaOwner>();
  owner->format = FormatOf(field.type);
  owner->name = field.name;
  if (field.type.id() == TypeId::kMap) {
    owner->AddChild(ExportField({"entries", DataType::Struct(field.type.fields()), false}));
  } else {
    for (const Field& child : field.type.fields()) {
      owner->AddChild(ExportField(child));
    }
  }
  return {.format = owner->format.c_str(),
          .name = owner->name.c_str(),
          .flags = field.nullable || field.type == TypeId::kVoid ? ARROW_FLAG_NULLABLE : 0,
          .n_children = std::ssize(owner->pointers),
          .children = owner->pointers.data(),
          .release = Release<SchemaOwner>,
          .private_data = owner.release()};
}

// Bit i is set if byte i of `bytes`, which is little-endian, is not zero.
uint8_t PackWord(uint64_t bytes) {
  constexpr uint64_t kLowBits = 0x7f7f'7f7f'7f7f'7f7f;
  const uint64_t ones = ((((bytes & kLowBits) + kLowBits) | bytes) & ~kLowBits) >> 7;
  return ones * 0x0102'0408'1020'4080 >> 56;
}

// A bit for each byte: set where the byte is non-zero, or zero if `inverted`.
Buffer PackBits(Bytes flags, bool inverted) {
  Buffer bits((flags.size() + 7) / 8);
  const auto pack = [&](size_t index, size_t count) {
    uint64_t word = 0;
    std::memcpy(&word, flags.data() + index * 8, count);
    bits.data()[index] = PackWord(word) ^ (inverted ? (1U << count) - 1 : 0);
  };
  for (size_t i = 0; i < flags.size() / 8; ++i) {
    pack(i, 8);
  }
  if (flags.size() % 8 != 0) pack(flags.size() / 8, flags.size() % 8);
  return bits;
}

const void* ExportValues(const Column& column, Buffer& converted) {
  if (column.type == TypeId::kBoolean) {
    converted = PackBits(column.values.bytes(), false);
  } else if (column.type.id() == TypeId::kDecimal && ValueWidth(column.type) < sizeof(Int128)) {
    converted.Reserve(column.size * sizeof(Int128));
    MapAhead(converted, converted.capacity());
    std::ranges::copy(column.values.As<int64_t>(), converted.Extend<Int128>(column.size));
  } else if (!column.values.empty()) {
    return column.values.data();
  }
  converted.Reserve(0);  // Some consumers refuse a null buffer, even an empty one.
  return converted.data();
}

ArrowArray Seal(std::unique_ptr<ArrayOwner> owner, size_t length, size_t null_count) {
  return {.length = static_cast<int64_t>(length),
          .null_count = static_cast<int64_t>(null_count),
          .n_buffers = std::ssize(owner->buffers),
          .n_children = std::ssize(owner->pointers),
          .buffers = owner->buffers.data(),
          .children = owner->pointers.data(),
          .release = Release<ArrayOwner>,
          .private_data = owner.release()};
}

ArrowArray ExportColumn(const Column& column, const std::shared_ptr<const Batch>& batch);

// A struct array without NULLs of its own.
ArrowArray ExportRows(const std::vector<Column>& columns, size_t length,
                      const std::shared_ptr<const Batch>& batch) {
  auto owner = std::make_unique<ArrayOwner>();
  owner->buffers = {nullptr};
  for (const Column& column : columns) {
    owner->AddChild(ExportColumn(column, batch));
  }
  return Seal(std::move(owner), length, 0);
}

ArrowArray ExportColumn(const Column& column, const std::shared_ptr<const Batch>& batch) {
  auto owner = std::make_unique<ArrayOwner>();
  if (column.type == TypeId::kVoid) return Seal(std::move(owner), column.size, column.size);

  owner->batch = batch;
  const size_t null_count = column.CountNulls();
  if (null_count > 0) owner->validity = PackBits(column.nulls.bytes(), true);
  owner->buffers.push_back(owner->validity.data());
  if (HasOffsets(column.type)) owner->buffers.push_back(column.offsets.data());
  if (!column.type.is_nested()) owner->buffers.push_back(ExportValues(column, owner->converted));

  if (column.type.id() == TypeId::kMap) {
    owner->AddChild(ExportRows(column.children, column.children[0].size, batch));
  } else {
    for (const Column& child : column.children) {
      owner->AddChild(ExportColumn(child, batch));
    }
  }
  return Seal(std::move(owner), column.size, null_count);
}

struct StreamOwner {
  Schema schema;
  BatchSupplier next;
  std::string error;
};

// Runs `step` for one of a stream's callbacks, which must not throw.
template <typename Step>
int Guard(ArrowArrayStream* stream, Step step) {
  auto& owner = *static_cast<StreamOwner*>(stream->private_data);
  try {
    step(owner);
    return 0;
  } catch (const std::exception& failure) {
    owner.error = failure.what();
    return EIO;
  }
}

int GetSchema(ArrowArrayStream* stream, ArrowSchema* out) {
  return Guard(stream, [&](StreamOwner& owner) {
    *out = ExportField({"", DataType::Struct(owner.schema), false});
  });
}

int GetNext(ArrowArrayStream* stream, ArrowArray* out) {
  return Guard(stream, [&](StreamOwner& owner) {
    const std::shared_ptr<const Batch> batch = owner.next();
    *out = batch ? ExportRows(batch->columns, batch->size, batch) : ArrowArray{};
  });
}

const char* GetLastError(ArrowArrayStream* stream) {
  return static_cast<StreamOwner*>(stream->private_data)->error.c_str();
}

}  // namespace

ArrowArrayStream ExportStream(Schema schema, BatchSupplier next) {
  return {.get_schema = GetSchema,
          .get_next = GetNext,
          .get_last_error = GetLastError,
          .release = Release<StreamOwner>,
          .private_data = new StreamOwner{std::move(schema), std::move(next), {}}};
}

}  // namespace bayou
