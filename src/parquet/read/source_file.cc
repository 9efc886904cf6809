#include "parquet/read/source_file.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

// One read of this much gets most footers.
constexpr int64_t kTailGuess = 16 << 10;
// A second request would cost more than these bytes.
constexpr int64_t kRemoteTailGuess = 64 << 10;
// The footer's size, and the magic.
constexpr int64_t kTrailerSize = 8;

std::pair<int, int> MajorAndMinor(std::string_view version) {
  std::pair<int, int> numbers;
  const char* end = std::to_address(version.end());
  const char* dot = std::from_chars(std::to_address(version.begin()), end, numbers.first).ptr;
  if (dot != end) std::from_chars(dot + 1, end, numbers.second);
  return numbers;
}

// The rules of Spark's DataSourceUtils.datetimeRebaseSpec and int96RebaseSpec.
LegacyCalendar CalendarOf(const Footer& footer) {
  const auto version = footer.Property(kSparkVersionKey);
  if (!version) return {};
  constexpr std::array<std::string_view, 5> kUtc = {"UTC", "Etc/UTC", "GMT", "Etc/GMT", "Z"};
  const std::string_view zone = footer.Property("org.apache.spark.timeZone").value_or("UTC");
  return {.in_dates_and_int64 = MajorAndMinor(*version) < std::pair(3, 0) ||
                                footer.Property("org.apache.spark.legacyDateTime"),
          .in_int96 = MajorAndMinor(*version) < std::pair(3, 1) ||
                      footer.Property("org.apache.spark.legacyINT96"),
          .zone = std::string(std::ranges::count(kUtc, zone) > 0 ? "" : zone)};
}

bool HasIds(const Node& node) { return node.id || std::ranges::any_of(node.children, HasIds); }

bool CanHold(const Node& node, const DataType& type) {
  if (type.id() != TypeId::kVariant) return node.kind == KindOf(type);
  for (const Node& child : node.children) {
    if (child.name == "typed_value") FailUnsupported("a shredded variant");
  }
  return node.kind == Node::Kind::kVariant || node.kind == Node::Kind::kStruct;
}

}  // namespace

Node::Kind KindOf(const DataType& type) {
  switch (type.id()) {
    case TypeId::kStruct:
      return Node::Kind::kStruct;
    case TypeId::kVariant:
      return Node::Kind::kVariant;
    case TypeId::kArray:
      return Node::Kind::kList;
    case TypeId::kMap:
      return Node::Kind::kMap;
    default:
      return Node::Kind::kLeaf;
  }
}

SourceFile::SourceFile(std::unique_ptr<store::InputFile> input, ColumnMatching matching)
    : input_(std::move(input)), matching_(matching) {
  try {
    ReadFooter();
  } catch (const FileFault& fault) {
    if (fault.kind() != FileFault::Kind::kDamage) fault.Raise(path());
    Fail("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "{} is not a whole Parquet file: {}.", path(),
         fault.what());
  }
  if (matching == ColumnMatching::kByFieldId && footer_.root.leaf_count > 0 &&
      !HasIds(footer_.root)) {
    Fail("FAILED_READ_FILE.NO_HINT", "The table maps its columns by field id, but {} has none.",
         path());
  }

  calendar_ = CalendarOf(footer_);
  int64_t first = 0;
  for (const RowGroupMetadata& group : footer_.row_groups) {
    row_groups_.push_back({first, group.row_count});
    first += group.row_count;
  }
}

void SourceFile::ReadFooter() {
  const int64_t file_size = input_->size();
  Expect(file_size >= std::ssize(kMagic) + kTrailerSize, "it is too short");
  const auto read_tail = [&](int64_t size) {
    footer_bytes_.Resize(size);
    input_->ReadAt(file_size - size, footer_bytes_.As<uint8_t>());
  };

  const int64_t fetched = file_size <= kMaxWholeFetch ? file_size : kRemoteTailGuess;
  tail_ = input_->Prefetch(std::array{store::ByteRange{file_size - fetched, fetched}});
  read_tail(std::min(file_size, kTailGuess));
  const std::string_view magic = AsText(footer_bytes_.bytes().last(kMagic.size()));
  if (magic == "PARE") FailUnsupported("encryption");
  Expect(magic == kMagic, "it does not end in PAR1");
  const int64_t size = Load<uint32_t>(footer_bytes_.bytes().last(kTrailerSize).data());
  const int64_t data_size = file_size - kTrailerSize - size;
  Expect(data_size >= std::ssize(kMagic), "its footer is larger than the file");

  if (size + kTrailerSize > std::ssize(footer_bytes_)) read_tail(size + kTrailerSize);
  footer_ = Footer::Read(footer_bytes_.bytes().last(size + kTrailerSize).first(size), data_size);
}

const Node* SourceFile::FindInStruct(const Node& parent, const Field& field) const {
  const std::vector<Node>& children = parent.children;
  auto found = children.end();
  if (matching_ == ColumnMatching::kByFieldId && field.id) {
    found = std::ranges::find(children, field.id, &Node::id);
  } else if (found = std::ranges::find(children, field.name, &Node::name);
             found == children.end()) {
    found = std::ranges::find_if(
        children, [&](const Node& child) { return SameName(child.name, field.name); });
  }
  return found == children.end() ? nullptr : &*found;
}

const Node* SourceFile::Find(const Node& parent, const Field& field, size_t position) const {
  const Node* node = nullptr;
  if (!parent.is_repeated()) {
    node = FindInStruct(parent, field);
  } else if (position < parent.children.size()) {
    node = &parent.children[position];
  }

  if (node == nullptr || node->leaf_count == 0 || field.type.id() == TypeId::kVoid ||
      node->storage.annotation == Annotation::kAlwaysNull) {
    return nullptr;
  }
  if (!CanHold(*node, field.type)) {
    throw FileFault(FileFault::Kind::kTypeMismatch,
                    Format("its column {} is no {}", SpellName(node->name), field.type.ToString()));
  }
  return node;
}

}  // namespace bayou::parquet
