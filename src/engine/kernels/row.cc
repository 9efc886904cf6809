#include "engine/kernels/row.h"

#include <algorithm>
#include <utility>

#include "engine/kernels/kernels.h"

namespace bayou::engine {

const Kernel& FindKernel(std::string_view name) {
  for (const Kernels family :
       {CastKernels(), ArithmeticKernels(), AggregateKernels(), ArrayKernels(), MapKernels(),
        MathKernels(), StringKernels(), DatetimeKernels(), PatternKernels(), FormatKernels(),
        EncodingKernels(), UrlKernels(), HashKernels(), RandomKernels(), JsonKernels(),
        JsonPathKernels(), CsvKernels(), VariantKernels()}) {
    const auto found = std::ranges::find(family, name, &Kernel::name);
    if (found != family.end()) return *found;
  }
  FailInternally(Format("There is no kernel {}", name));
}

Row::Row(const KernelCall& call, std::shared_ptr<std::atomic<int64_t>> counter, size_t memory_bytes)
    : kernel_(FindKernel(call.name)),
      zone_id_(call.zone_id),
      lenient_(call.lenient),
      counter_(std::move(counter)),
      memory_bytes_(memory_bytes),
      arguments_(call.arguments.begin(), call.arguments.end()),
      result_(call.result) {}

void Row::Reserve(Int128 count, size_t bytes_each) {
  constexpr int64_t kLongest = INT32_MAX - 15;
  if (count <= 0) return;
  if (count > kLongest) {
    Fail("COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION",
         "The result would have {} elements or bytes, but the limit is {}.", SpellDecimal(count, 0),
         kLongest);
  }
  if (count * bytes_each > memory_bytes_ - reserved_bytes_) {
    Fail("OUT_OF_MEMORY",
         "Values of {} elements or bytes from `{}` need more memory than the statement may use. "
         "Raise memory_limit, or ask for shorter ones.",
         static_cast<int64_t>(count), kernel_.name);
  }
  reserved_bytes_ += static_cast<size_t>(count) * bytes_each;
}

const TimeZone& Row::zone() {
  if (!zone_) zone_ = FindTimeZone(zone_id_);
  return zone_ ? *zone_ : RequireZone(zone_id_);
}

const TimeZone& Row::ZoneOf(const DataType& type) {
  return type.id() == TypeId::kTimestamp ? zone() : utc_;
}

const TimeZone* Row::FindZone(std::string_view id) {
  return Prepared<std::shared_ptr<const TimeZone>>(id, [&] { return FindTimeZone(id); }).get();
}

const TimeZone& Row::RequireZone(std::string_view id) {
  if (const TimeZone* found = FindZone(id)) return *found;
  Fail("INVALID_TIMEZONE",
       "'{}' is not a time zone. Use a region such as 'Europe/Paris', or an offset such as "
       "'+05:30'.",
       id);
}

std::shared_ptr<void>& Row::FindPrepared(const void* tag, std::string_view key) {
  auto& entries = prepared_[tag];
  if (const auto found = entries.find(key); found != entries.end()) return found->second;
  ++prepared_count_;
  return entries[std::string(key)];
}

void Row::ComputeLeniently() {
  try {
    kernel_.compute(*this);
  } catch (const Error& error) {
    if (preparing_ || error.error_class().starts_with("UNSUPPORTED_")) throw;
    result().SetNull();
  }
}

const Batch& Row::Compute(size_t rows) {
  constexpr size_t kMostPrepared = 1000;
  std::vector<uint8_t> wanted(rows, 1);
  for (const Batch& argument : arguments_) {
    if (kernel_.nulls == Kernel::kSeesNulls) break;
    if (argument.size() == 1 && argument.valid[0]) continue;
    for (size_t i = 0; i < rows; ++i) {
      wanted[i] &= argument.size() == 1 ? 0 : argument.valid[i];
    }
  }

  result_.Reset(rows);
  reserved_bytes_ = 0;
  for (position_ = 0; position_ < rows; ++position_) {
    if (!wanted[position_]) continue;
    if (prepared_count_ > kMostPrepared) {
      prepared_.clear();
      prepared_count_ = 0;
    }
    if (lenient_) {
      ComputeLeniently();
    } else {
      kernel_.compute(*this);
    }
  }
  return result_;
}

}  // namespace bayou::engine
