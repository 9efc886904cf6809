#include "streaming/inputs/row_digest.h"

#include <span>
#include <vector>

#include "engine/kernels/hash_functions.h"

namespace bayou::streaming {
namespace {

uint64_t Mix(uint64_t hash, uint64_t value) {
  return engine::XxHash64({reinterpret_cast<const char*>(&value), sizeof(value)}, hash);
}

// Mixes each value into the hash of its row.
void MixColumn(const Column& column, std::span<uint64_t> hashes) {
  std::vector<uint64_t> inner(column.children.empty() ? 0 : column.children[0].size);
  for (const Column& child : column.children) {
    MixColumn(child, inner);
  }

  const size_t width = ValueWidth(column.type);
  const std::string_view values = AsText(column.values.bytes());
  const std::span<const uint32_t> offsets = column.offsets.As<uint32_t>();
  const bool has_offsets = HasOffsets(column.type);
  for (size_t row = 0; row < column.size; ++row) {
    uint64_t& hash = hashes[row];
    if (column.IsNull(row)) {
      hash = ~Mix(hash, 0);
    } else if (column.children.empty()) {
      hash = engine::XxHash64(
          has_offsets ? column.StringAt(row) : values.substr(row * width, width), hash);
    } else if (!has_offsets) {
      hash = Mix(hash, inner[row]);
    } else {
      hash = Mix(hash, offsets[row + 1] - offsets[row]);
      for (size_t element = offsets[row]; element < offsets[row + 1]; ++element) {
        hash = Mix(hash, inner[element]);
      }
    }
  }
}

}  // namespace

void RowDigest::Add(const Batch& batch) {
  std::vector<uint64_t> hashes(batch.size);
  for (uint64_t& seed : hashes) {
    seed = rows++;
  }
  for (const Column& column : batch.columns) {
    MixColumn(column, hashes);
  }
  for (const uint64_t row_hash : hashes) {
    hash += row_hash;
  }
}

}  // namespace bayou::streaming
