#include "parquet/format/page_header.h"

#include <utility>

#include "base/error.h"
#include "parquet/format/thrift.h"

namespace bayou::parquet {
namespace {

// The fields of Parquet's PageHeader that hold the part for each type of page.
constexpr int kDataPart = 5;
constexpr int kDictionaryPart = 7;
constexpr int kDataV2Part = 8;

size_t ReadSize(ThriftReader& in) {
  const int32_t size = in.Int32();
  Expect(size >= 0, "a page has a negative size");
  return size;
}

int32_t CheckedSize(size_t size) {
  if (!std::in_range<int32_t>(size)) {
    Fail("EXCEED_LIMIT_LENGTH", "A page of a Parquet file would hold more than 2 GiB.");
  }
  return static_cast<int32_t>(size);
}

void ReadPart(ThriftReader& in, int part, PageHeader& header) {
  in.Struct([&](int id) {
    if (id == 1) header.entry_count = ReadSize(in);
    if (id == (part == kDataV2Part ? 4 : 2)) header.encoding = Encoding{in.Int32()};
    if (part == kDataPart && id == 3) header.definition_encoding = Encoding{in.Int32()};
    if (part == kDataPart && id == 4) header.repetition_encoding = Encoding{in.Int32()};
    if (part == kDataV2Part && id == 5) header.definition_size = ReadSize(in);
    if (part == kDataV2Part && id == 6) header.repetition_size = ReadSize(in);
    if (part == kDataV2Part && id == 7) header.is_compressed = in.Boolean();
  });
}

}  // namespace

PageHeader PageHeader::Read(Bytes bytes) {
  PageHeader header;
  ThriftReader in(bytes);
  int required = 0;
  in.Struct([&](int id) {
    if (id == 1) header.type = PageType{in.Int32()};
    if (id == 2) header.uncompressed_size = ReadSize(in);
    if (id == 3) header.compressed_size = ReadSize(in);
    if (id == kDataPart || id == kDictionaryPart || id == kDataV2Part) ReadPart(in, id, header);
    required += id >= 1 && id <= 3;
  });
  Expect(required == 3, "a page header is incomplete");
  header.size = bytes.size() - in.remaining();
  return header;
}

void PageHeader::Write(Buffer& out) {
  const size_t start = out.size();
  ThriftWriter thrift(out);
  thrift.Struct(ThriftWriter::kElement, [&] {
    thrift.Int32(1, static_cast<int>(type));
    thrift.Int32(2, CheckedSize(uncompressed_size));
    thrift.Int32(3, CheckedSize(compressed_size));
    thrift.Struct(is_data() ? kDataPart : kDictionaryPart, [&] {
      thrift.Int32(1, CheckedSize(entry_count));
      thrift.Int32(2, static_cast<int>(encoding));
      if (!is_data()) return;
      thrift.Int32(3, static_cast<int>(definition_encoding));
      thrift.Int32(4, static_cast<int>(repetition_encoding));
    });
  });
  size = out.size() - start;
}

}  // namespace bayou::parquet
