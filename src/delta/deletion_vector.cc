#include "delta/deletion_vector.h"

#include <cstring>

#include <zlib.h>

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "delta/z85.h"

namespace bayou::delta {
namespace {

constexpr uint8_t kFileFormatVersion = 1;
constexpr size_t kEncodedUuidLength = 20;
// A file stays until the last of its vectors is replaced, so it should not be large.
constexpr int64_t kTargetFileSize = 16 << 20;

uint32_t BigEndianAt(const uint8_t* bytes) {
  uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return __builtin_bswap32(word);
}

uint32_t Checksum(Bytes bytes) { return crc32_z(0, bytes.data(), bytes.size()); }

std::string UuidToBytes(std::string uuid) {
  std::erase(uuid, '-');
  return FromHex(uuid).value();
}

std::string FileName(std::string_view uuid_bytes) {
  std::string uuid = ToLower(ToHex(uuid_bytes));
  for (const size_t dash : {8, 13, 18, 23}) {
    uuid.insert(dash, "-");
  }
  return Format("deletion_vector_{}.bin", uuid);
}

[[noreturn]] void FailDescriptor(const DeletionVector& vector) {
  Fail("DELTA_DELETION_VECTOR_INVALID", "The log has a malformed deletion vector: {}.",
       QuoteJson(vector.storage_type + vector.path_or_inline.substr(0, 100)));
}

RowSet ReadInline(const DeletionVector& vector, const std::string& origin) {
  const std::optional<std::string> bytes = DecodeZ85(vector.path_or_inline);
  if (!bytes || vector.size_in_bytes > std::ssize(*bytes)) FailDescriptor(vector);
  return RowSet::Deserialize(AsBytes(*bytes).first(vector.size_in_bytes), origin);
}

RowSet ReadStored(const store::InputFile& file, const DeletionVector& vector,
                  const std::string& origin) {
  constexpr int64_t kWord = sizeof(uint32_t);
  const int64_t offset = vector.offset.value_or(0);
  const int64_t framed_size = kWord + vector.size_in_bytes + kWord;

  const bool fits = offset >= 0 && offset + framed_size <= file.size();
  Buffer framed(fits ? framed_size : 0);
  if (fits) file.ReadAt(offset, framed.As<uint8_t>());
  if (!fits || BigEndianAt(framed.data()) != vector.size_in_bytes) {
    Fail("DELTA_DELETION_VECTOR_SIZE_MISMATCH",
         "The deletion vector {} does not have the size that the log gives.", origin);
  }

  const Bytes bitmap = framed.bytes().subspan(kWord, vector.size_in_bytes);
  if (Checksum(bitmap) != BigEndianAt(bitmap.data() + bitmap.size())) {
    Fail("DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH", "The deletion vector {} is damaged.", origin);
  }
  return RowSet::Deserialize(bitmap, origin);
}

}  // namespace

RowSet ReadDeletedRows(const TableFolder& folder, const DataFile& file) {
  if (!file.deletion_vector) return {};
  const DeletionVector& vector = *file.deletion_vector;
  if (vector.size_in_bytes < 0) FailDescriptor(vector);

  const std::optional<std::string> uri = DeletionVectorUri(vector);
  const std::string path = uri ? folder.Resolve(*uri) : folder.log();
  const std::string origin = Format("of {} in {}", file.path, path);
  RowSet rows =
      uri ? ReadStored(*folder.store().Open(path), vector, origin) : ReadInline(vector, origin);
  if (rows.size() != vector.cardinality) {
    Fail("DELTA_DELETION_VECTOR_CARDINALITY_MISMATCH",
         "The deletion vector {} lists {} rows, but the log says {}.", origin, rows.size(),
         vector.cardinality);
  }
  return rows;
}

std::optional<std::string> DeletionVectorUri(const DeletionVector& vector) {
  if (vector.storage_type == "i") return std::nullopt;
  if (vector.storage_type == "p") return vector.path_or_inline;

  const std::string_view text = vector.path_or_inline;
  if (vector.storage_type != "u" || text.size() < kEncodedUuidLength) FailDescriptor(vector);
  const std::string prefix(text.substr(0, text.size() - kEncodedUuidLength));
  const std::optional<std::string> uuid = DecodeZ85(text.substr(prefix.size()));
  if (!uuid) FailDescriptor(vector);
  return PathToUri(prefix.empty() ? FileName(*uuid) : prefix + "/" + FileName(*uuid));
}

std::vector<std::string> UrisOf(const DataFile& file) {
  std::vector<std::string> uris = {file.path};
  if (!file.deletion_vector) return uris;
  if (const std::optional<std::string> uri = DeletionVectorUri(*file.deletion_vector)) {
    uris.push_back(*uri);
  }
  return uris;
}

DeletionVector DeletionVectorWriter::Write(const RowSet& rows) {
  const Buffer bitmap = rows.Serialize();
  Buffer framed;
  framed.AppendValue(__builtin_bswap32(bitmap.size()));
  framed.Append(bitmap.bytes());
  framed.AppendValue(__builtin_bswap32(Checksum(bitmap.bytes())));

  const std::lock_guard lock(mutex_);
  if (!file_ || file_->size() >= kTargetFileSize) StartFile();
  DeletionVector vector{.storage_type = "u",
                        .path_or_inline = encoded_name_,
                        .offset = static_cast<int32_t>(file_->size()),
                        .size_in_bytes = static_cast<int32_t>(bitmap.size()),
                        .cardinality = rows.size()};
  file_->Append(framed.bytes());
  return vector;
}

void DeletionVectorWriter::Close() {
  if (file_) file_->Close();
  file_.reset();
}

void DeletionVectorWriter::StartFile() {
  Close();
  const std::string uuid = UuidToBytes(RandomUuid());
  encoded_name_ = EncodeZ85(uuid);
  file_ = upload_.Create(root_ + "/" + FileName(uuid));
  file_->Append(Bytes(&kFileFormatVersion, 1));
}

}  // namespace bayou::delta
