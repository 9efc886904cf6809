#include "parquet/read/converter.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/calendar.h"
#include "base/error.h"
#include "base/text.h"
#include "parquet/format/bytes.h"

namespace bayou::parquet {
namespace {

constexpr int64_t kJulianDayOfEpoch = 2'440'588;
constexpr int64_t kFirstGregorianDay = -141'427;  // 1582-10-15
// Before 1900-01-01, Spark's two calendars also disagree about the offsets of time zones.
constexpr int64_t kFirstAgreedDay = -25'567;

// The day that has, in the proleptic Gregorian calendar, the date that `day` has in the Julian.
int64_t RebaseDay(int64_t day) {
  if (day >= kFirstGregorianDay) return day;
  // Years start in March here, so that the leap day is the last, and days count from the year 0.
  constexpr int64_t kJulianDaysBeforeEpoch = 719'470;
  constexpr int64_t kGregorianDaysBeforeEpoch = 719'468;
  const int64_t julian = day + kJulianDaysBeforeEpoch;
  const int64_t year = FloorDivide(4 * julian + 3, 4 * 365 + 1);
  return julian - FloorDivide(year, 100) + FloorDivide(year, 400) - kGregorianDaysBeforeEpoch;
}

// Wraps around as Spark does, which thereby gets back the extremes that it wrote.
int64_t LoadInt96(const uint8_t* bytes) {
  const auto day = static_cast<uint64_t>(Load<int32_t>(bytes + 8) - kJulianDayOfEpoch);
  return static_cast<int64_t>(day * kMicrosPerDay + Load<int64_t>(bytes) / 1000);
}

template <typename From, typename To>
void CastAll(const uint8_t* __restrict from, size_t count, To* __restrict to) {
  for (size_t i = 0; i < count; ++i) {
    to[i] = static_cast<To>(Load<From>(from + i * sizeof(From)));
  }
}

template <typename Wide>
void StoreIntegers(std::span<const Wide> numbers, size_t width, Buffer& out) {
  const auto* from = reinterpret_cast<const uint8_t*>(numbers.data());
  const size_t count = numbers.size();
  switch (width) {
    case 1:
      return CastAll<Wide>(from, count, out.Extend<int8_t>(count));
    case 2:
      return CastAll<Wide>(from, count, out.Extend<int16_t>(count));
    case 4:
      return CastAll<Wide>(from, count, out.Extend<int32_t>(count));
    case 8:
      return CastAll<Wide>(from, count, out.Extend<int64_t>(count));
    default:
      return CastAll<Wide>(from, count, out.Extend<Int128>(count));
  }
}

// `size` is that of all `count` values together, and `at` gives each.
template <typename ValueAt>
void AppendBytes(size_t count, size_t size, ValueAt at, Column& out) {
  auto end = static_cast<uint32_t>(out.values.size());
  out.values.Resize(CheckedOffset(end + size));
  uint8_t* data = out.values.data();
  auto* offsets = out.offsets.Extend<uint32_t>(count);
  for (size_t i = 0; i < count; ++i) {
    const Bytes value = at(i);
    CopyPadded(data + end, value.data(), value.size());
    end += value.size();
    offsets[i] = end;
  }
}

bool IsIntegerType(PhysicalType type) {
  return type == PhysicalType::kInt32 || type == PhysicalType::kInt64;
}

bool IsBytesType(PhysicalType type) {
  return type == PhysicalType::kByteArray || type == PhysicalType::kFixedLenByteArray;
}

Int128 MaxOfWidth(size_t width) { return (UInt128{1} << (width * 8 - 1)) - 1; }

}  // namespace

Converter::Converter(const Node& leaf, DataType type, const LegacyCalendar& calendar)
    : leaf_(&leaf), type_(std::move(type)), calendar_(&calendar) {
  const Storage& storage = leaf.storage;
  bool fits = false;
  switch (type_.id()) {
    case TypeId::kBoolean:
      fits = storage.type == PhysicalType::kBoolean;
      break;
    case TypeId::kFloat:
      fits = storage.type == PhysicalType::kFloat;
      break;
    case TypeId::kDouble:
      if (storage.type == PhysicalType::kFloat) method_ = Method::kFloatToDouble;
      if (storage.type == PhysicalType::kInt32 && storage.is_signed && storage.scale == 0) {
        method_ = Method::kIntegerToDouble;
      }
      fits = storage.type == PhysicalType::kDouble || method_ != Method::kCopy;
      break;
    case TypeId::kString:
    case TypeId::kBinary:
      method_ = Method::kBytes;
      fits = IsBytesType(storage.type) && storage.annotation != Annotation::kDecimal;
      break;
    default:
      fits = PlanInteger();
  }
  if (!fits) FailMismatch("cannot be read as");
}

bool Converter::PlanInteger() {
  const Storage& storage = leaf_->storage;
  const size_t width = ValueWidth(type_);
  limit_ = MaxOfWidth(width);
  bool fits = IsIntegerType(storage.type) && storage.scale == 0;
  if (type_.id() == TypeId::kDecimal) fits = PlanDecimal();
  if (type_.id() >= TypeId::kDate && type_.id() <= TypeId::kTimestampNtz) fits = PlanTime();

  const bool is_same = IsIntegerType(storage.type) && storage.width() == width &&
                       storage.is_signed && multiplier_ == 1 && divisor_ == 1 && !rebases_ &&
                       limit_ == MaxOfWidth(width);
  method_ = is_same ? Method::kCopy : Method::kInteger;
  return fits;
}

bool Converter::PlanDecimal() {
  const Storage& storage = leaf_->storage;
  const bool is_decimal = storage.annotation == Annotation::kDecimal;
  const int scale = is_decimal ? storage.scale : 0;
  if (scale < 0 || scale > type_.scale()) return false;

  multiplier_ = PowerOfTen(type_.scale() - scale);
  if (!is_decimal || storage.precision > type_.precision() - (type_.scale() - scale)) {
    limit_ = PowerOfTen(type_.precision()) - 1;
  }
  return IsIntegerType(storage.type) || (is_decimal && IsBytesType(storage.type));
}

bool Converter::PlanTime() {
  const Storage& storage = leaf_->storage;
  if (storage.type == PhysicalType::kInt32) {
    rebases_ = calendar_->in_dates_and_int64;
    if (type_.id() == TypeId::kDate) return storage.annotation != Annotation::kDecimal;
    multiplier_ = kMicrosPerDay;
    return type_.id() == TypeId::kTimestampNtz && storage.annotation == Annotation::kDate;
  }
  if (type_.id() == TypeId::kDate) return false;

  const bool is_int96 = storage.type == PhysicalType::kInt96;
  rebases_ = type_.id() == TypeId::kTimestamp &&
             (is_int96 ? calendar_->in_int96 : calendar_->in_dates_and_int64);
  if (is_int96) return true;
  if (storage.unit == TimeUnit::kMillis) multiplier_ = 1000;
  if (storage.unit == TimeUnit::kNanos) divisor_ = 1000;
  return storage.type == PhysicalType::kInt64 && storage.annotation != Annotation::kDecimal &&
         storage.annotation != Annotation::kOther;
}

void Converter::FailMismatch(const char* problem) const {
  throw FileFault(FileFault::Kind::kTypeMismatch,
                  Format("its column {} {} {}", SpellName(leaf_->name), problem, type_.ToString()));
}

int64_t Converter::Rebase(int64_t time) const {
  if (type_.id() == TypeId::kDate) return RebaseDay(time);
  const int64_t day = FloorDivide(time, kMicrosPerDay);
  if (day >= kFirstAgreedDay) return time;
  if (!calendar_->zone.empty() && type_.id() == TypeId::kTimestamp) {
    throw FileFault(FileFault::Kind::kAncientTime,
                    Format("its column {} has a timestamp before 1900 in Spark's legacy calendar "
                           "for the zone {}",
                           SpellName(leaf_->name), calendar_->zone));
  }
  int64_t rebased = 0;
  if (__builtin_add_overflow(time, (RebaseDay(day) - day) * kMicrosPerDay, &rebased)) {
    FailMismatch("has a value that overflows");
  }
  return rebased;
}

template <typename Wide>
void Converter::LoadIntegers(const Values& values, Wide* numbers) const {
  const Storage& storage = leaf_->storage;
  if (storage.type == PhysicalType::kInt32) {
    if (storage.is_signed) return CastAll<int32_t>(values.data, values.count, numbers);
    return CastAll<uint32_t>(values.data, values.count, numbers);
  }
  if (storage.type == PhysicalType::kInt64) {
    if (storage.is_signed) return CastAll<int64_t>(values.data, values.count, numbers);
    return CastAll<uint64_t>(values.data, values.count, numbers);
  }
  for (size_t i = 0; i < values.count; ++i) {
    const Bytes bytes = values.At(i);
    numbers[i] = storage.type == PhysicalType::kInt96 ? LoadInt96(bytes.data())
                                                      : static_cast<Wide>(LoadBigEndian(bytes));
  }
}

template <typename Wide>
void Converter::AppendIntegers(const Values& values, Column& out) const {
  constexpr size_t kBlock = 512;
  Wide block[kBlock];
  const auto multiplier = static_cast<Wide>(multiplier_);
  const auto max = static_cast<Wide>(limit_);
  const Wide min = type_.id() == TypeId::kDecimal ? -max : -max - 1;
  const bool is_scaled = multiplier != 1 || divisor_ != 1 || rebases_;

  for (size_t done = 0; done < values.count; done += kBlock) {
    const std::span<Wide> numbers(block, std::min(kBlock, values.count - done));
    LoadIntegers(values.Slice(done, numbers.size()), block);
    bool overflows = false;
    for (size_t i = 0; is_scaled && i < numbers.size(); ++i) {
      overflows |= __builtin_mul_overflow(block[i], multiplier, &block[i]);
      if (divisor_ != 1) block[i] = FloorDivide(static_cast<int64_t>(block[i]), divisor_);
      if (rebases_) block[i] = Rebase(static_cast<int64_t>(block[i]));
    }
    for (const Wide number : numbers) {
      overflows |= (number < min) | (number > max);
    }
    if (overflows) FailMismatch("has a value that overflows");
    StoreIntegers<Wide>(numbers, ValueWidth(type_), out.values);
  }
}

void Converter::Append(const Values& values, Column& out) const {
  const size_t count = values.count;
  switch (method_) {
    case Method::kCopy:
      return out.values.Append({values.data, count * values.width});
    case Method::kBytes:
      return AppendBytes(
          count, values.PlainSize() - (values.width == 0 ? count * kLengthSize : 0),
          [values](size_t i) { return values.At(i); }, out);
    case Method::kFloatToDouble:
      return CastAll<float>(values.data, count, out.values.Extend<double>(count));
    case Method::kIntegerToDouble:
      return CastAll<int32_t>(values.data, count, out.values.Extend<double>(count));
    case Method::kInteger:
      break;
  }
  const Storage& storage = leaf_->storage;
  const bool may_be_wide =
      IsBytesType(storage.type) ? values.width == 0 || values.width > 8 : !storage.is_signed;
  if (may_be_wide || ValueWidth(type_) > 8) return AppendIntegers<Int128>(values, out);
  AppendIntegers<int64_t>(values, out);
}

void AppendValuesAt(const Column& source, std::span<const uint32_t> rows, Column& out) {
  const uint8_t* data = source.values.data();
  if (const size_t width = ValueWidth(source.type)) {
    return GatherFixed({source.size, width, data}, rows, out.values);
  }
  const uint32_t* offsets = source.offsets.As<uint32_t>().data();
  const auto at = [=](size_t i) {
    return Bytes(data + offsets[rows[i]], data + offsets[rows[i] + 1]);
  };
  size_t size = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    size += at(i).size();
  }
  AppendBytes(rows.size(), size, at, out);
}

}  // namespace bayou::parquet
