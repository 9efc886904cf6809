// What a kernel is: a function that computes one row.

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/kernel_call.h"
#include "base/time_zone.h"
#include "engine/kernels/batch.h"

namespace bayou::engine {

class Row;

struct Kernel {
  enum Nulls {
    // The result is NULL if any argument is, and the kernel is not called.
    kPropagatesNulls,
    kSeesNulls,
  };

  std::string_view name;
  void (*compute)(Row& row);
  Nulls nulls = kPropagatesNulls;
};

using Kernels = std::span<const Kernel>;

Kernels AggregateKernels();
Kernels ArithmeticKernels();
Kernels ArrayKernels();
Kernels CastKernels();
Kernels CsvKernels();
Kernels DatetimeKernels();
Kernels EncodingKernels();
Kernels FormatKernels();
Kernels HashKernels();
Kernels JsonKernels();
Kernels JsonPathKernels();
Kernels MapKernels();
Kernels MathKernels();
Kernels PatternKernels();
Kernels RandomKernels();
Kernels StringKernels();
Kernels UrlKernels();
Kernels VariantKernels();

const Kernel& FindKernel(std::string_view name);

// The arguments and the result of the row at hand, and what one thread keeps between rows.
class Row {
 public:
  // `counter` is shared by all threads that compute this call. `memory_bytes` is for Reserve.
  Row(const KernelCall& call, std::shared_ptr<std::atomic<int64_t>> counter,
      size_t memory_bytes = SIZE_MAX);

  size_t size() const { return arguments_.size(); }
  Cell operator[](size_t i) const {
    return {arguments_[i], arguments_[i].size() == 1 ? 0 : position_};
  }
  Target result() { return {result_, position_}; }
  // Whether an Error gives NULL. A kernel that fails often can save the cost of throwing.
  bool lenient() const { return lenient_; }
  std::atomic<int64_t>& counter() { return *counter_; }

  // Comes before building a value whose length an argument asks for. Throws if Spark allows no
  // value of `count` elements or bytes, or if the results of the rows at hand outgrow the memory.
  void Reserve(Int128 count, size_t bytes_each = sizeof(Slot));

  // The session's zone.
  const TimeZone& zone();
  const std::string& zone_id() const { return zone_id_; }
  // The zone in which to read a value of `type`: UTC, unless it is a TIMESTAMP.
  const TimeZone& ZoneOf(const DataType& type);
  // Null if there is no such zone.
  const TimeZone* FindZone(std::string_view id);
  // Throws INVALID_TIMEZONE instead.
  const TimeZone& RequireZone(std::string_view id);

  // What `make` returned for `key` on an earlier row, if it is still kept: a compiled pattern, say.
  // It lasts until the row is done. An Error from `make` is thrown even by a lenient call.
  template <typename T, typename Make>
  T& Prepared(std::string_view key, const Make& make) {
    static constexpr char kTypeTag = 0;
    std::shared_ptr<void>& entry = FindPrepared(&kTypeTag, key);
    if (!entry) {
      preparing_ = true;
      entry = std::make_shared<T>(make());
      preparing_ = false;
    }
    return *static_cast<T*>(entry.get());
  }

  template <typename T>
  T& Prepared(std::string_view key) {
    return Prepared<T>(key, [&] { return T(key); });
  }

  // The caller fills each with all rows, or with one that stands for all.
  std::span<Batch> arguments() { return arguments_; }
  const Batch& Compute(size_t rows);

 private:
  std::shared_ptr<void>& FindPrepared(const void* tag, std::string_view key);
  void ComputeLeniently();

  const Kernel& kernel_;
  std::string zone_id_;
  bool lenient_;
  std::shared_ptr<std::atomic<int64_t>> counter_;
  size_t memory_bytes_;
  size_t reserved_bytes_ = 0;
  std::vector<Batch> arguments_;
  Batch result_;
  size_t position_ = 0;
  std::shared_ptr<const TimeZone> zone_;
  TimeZone utc_;
  std::map<const void*, std::map<std::string, std::shared_ptr<void>, std::less<>>> prepared_;
  size_t prepared_count_ = 0;
  bool preparing_ = false;
};

}  // namespace bayou::engine
