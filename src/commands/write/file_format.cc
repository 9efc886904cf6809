#include "commands/write/file_format.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace bayou::commands {
namespace {

constexpr int64_t kRowGroupRows = 1 << 20;
constexpr size_t kMinRowGroupBytes = 4 << 20;
constexpr size_t kMaxRowGroupBytes = 64 << 20;

}  // namespace

parquet::Codec ParseCodec(std::string_view name) {
  using parquet::Codec;
  constexpr auto kCodecs = std::to_array<std::pair<std::string_view, Codec>>({
      {"none", Codec::kUncompressed},
      {"uncompressed", Codec::kUncompressed},
      {"snappy", Codec::kSnappy},
      {"gzip", Codec::kGzip},
      {"zstd", Codec::kZstd},
      {"lz4", Codec::kHadoopLz4},
      {"lz4_raw", Codec::kLz4Raw},
  });
  for (const auto& [spelling, codec] : kCodecs) {
    if (SameName(name, spelling)) return codec;
  }
  Fail("CODEC_NOT_AVAILABLE",
       "bayou has no codec '{}'. Use snappy, zstd, gzip, lz4, lz4_raw or none.", name);
}

FileFormat::FileFormat(const delta::Definition& table, const Settings& settings,
                       size_t thread_memory)
    : thread_memory(thread_memory),
      row_group_bytes(std::clamp(thread_memory, kMinRowGroupBytes, kMaxRowGroupBytes)) {
  for (size_t i = 0; i < table.schema().size(); ++i) {
    if (table.IsPartitionColumn(i) && !table.materializes_partition_columns()) continue;
    stored_columns.push_back(i);
    schema.push_back(table.physical_schema()[i]);
  }
  if (const auto columns = table.row_tracking()) {
    tracking = {{columns->row_id, TypeId::kLong}, {columns->row_commit_version, TypeId::kLong}};
    schema.insert(schema.end(), tracking.begin(), tracking.end());
  }

  const std::string session_codec = settings.Find(kCodec).value();
  options.codec =
      ParseCodec(table.Property("delta.parquet.compression.codec").value_or(session_codec));
  if (const auto size = table.Property("delta.targetFileSize")) {
    target_bytes = ParseByteSize("delta.targetFileSize", *size);
  }
}

bool FileFormat::IsFull(const parquet::RowGroupEncoder& encoder) const {
  return encoder.row_count() >= kRowGroupRows || encoder.MemoryUsed() >= row_group_bytes;
}

}  // namespace bayou::commands
