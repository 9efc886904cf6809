// The names and types of the columns in CSV files.

#include <algorithm>
#include <atomic>
#include <mutex>
#include <unordered_set>

#include "base/number_text.h"
#include "base/text.h"
#include "engine/text/csv_layout.h"
#include "engine/text/inference.h"
#include "engine/text/plain_values.h"
#include "engine/text/value_reader.h"
#include "store/read_ahead.h"

namespace bayou::engine {
namespace {

using enum TypeId;

// Spark takes the names from its first file that has a record. Read carefully, they are those of
// all files.
Schema FindNames(store::ObjectStore& store, const std::vector<ScanFile>& files,
                 const TextFormat& format, Workers& workers) {
  std::vector<std::vector<std::string>> names(files.size());
  const auto read = [&](size_t i) {
    if (files[i].size == 0) return;
    const BlockReader blocks(store.Open(files[i].path, files[i].size), format.encoding);
    names[i] = FindCsvLayout(blocks, format, 0).names;
  };
  if (format.is_careful() && !format.csv.by_position) {
    store::ForEachRequest(files[0].path, workers, files.size(), read);
  } else {
    for (size_t i = 0; i < files.size() && (i == 0 || names[i - 1].empty()); ++i) {
      read(i);
    }
  }

  Schema schema;
  std::unordered_set<std::string> seen;
  for (const std::vector<std::string>& list : names) {
    for (const std::string& name : list) {
      if (seen.insert(FoldName(name)).second) schema.push_back({name, kString});
    }
  }
  return schema;
}

// The narrowest type that holds the values of two others.
DataType Widen(const DataType& left, const DataType& right) {
  if (left == right || right == kVoid) return left;
  if (left == kVoid) return right;
  if (left.is_numeric() && right.is_numeric()) {
    if (left.is_floating() || right.is_floating()) return kDouble;
    if (left.is_integral() && right.is_integral()) return kLong;
    const auto digits = [](const DataType& type) {
      return type == kInteger ? 10 : type == kLong ? 20 : type.precision();
    };
    return DataType::Decimal(std::max(digits(left), digits(right)), 0);
  }
  const auto is_moment = [](const DataType& type) { return type == kDate || type == kTimestamp; };
  return is_moment(left) && is_moment(right) ? kTimestamp : kString;
}

class TypeGuesser {
 public:
  explicit TypeGuesser(const TextFormat& format) : format_(format), reader_(format) {}

  DataType TypeOf(std::string_view text) {
    if (format_.is_careful()) {
      text = TrimBlanks(text);
      if (text.empty()) return kVoid;
      if (LooksLikeCode(text)) return kString;
    }
    if (const std::optional<DataType> whole = WholeNumberType(text)) return *whole;
    if (IsDouble(text)) return kDouble;
    if (format_.csv.prefers_dates && IsDate(text)) return kDate;
    if (IsTimestamp(text)) return kTimestamp;
    return SameName(text, "true") || SameName(text, "false") ? kBoolean : kString;
  }

 private:
  // A postal code or a telephone number, which as a number would lose its start.
  static bool LooksLikeCode(std::string_view text) {
    const bool is_digits = text.find_first_not_of("0123456789", 1) == std::string_view::npos;
    return text.size() > 1 && (text[0] == '0' || text[0] == '+') && is_digits;
  }

  std::optional<DataType> WholeNumberType(std::string_view text) const {
    std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
    if (digits.empty() || !std::ranges::all_of(digits, IsDigit)) return std::nullopt;
    if (const std::optional<int64_t> number = ParseInteger(text)) {
      return std::in_range<int32_t>(*number) ? kInteger : kLong;
    }
    digits.remove_prefix(digits.find_first_not_of('0'));
    if (digits.size() > DataType::kMaxPrecision) return format_.is_careful() ? kString : kDouble;
    return DataType::Decimal(static_cast<int>(digits.size()), 0);
  }

  bool Reads(std::string_view text, Scratch& scratch) {
    return reader_.Read(text, scratch.target(), {});
  }

  bool IsDouble(std::string_view text) {
    double number = 0;
    if (reader_.AgreesWithPlain(kDouble, {}) && plain::ReadReal(text, number)) return true;
    // Such text could as well be a list, or a number with another decimal mark.
    const bool is_grouped = text.find_first_of(", '") != std::string_view::npos;
    return (!format_.is_careful() || !is_grouped || format_.decimal_mark) && Reads(text, double_);
  }

  bool IsDate(std::string_view text) {
    int32_t days = 0;
    return reader_.AgreesWithPlain(kDate, {}) ? plain::ReadDate(text, days) : Reads(text, date_);
  }

  bool IsTimestamp(std::string_view text) {
    int64_t micros = 0;
    if (!reader_.AgreesWithPlain(kTimestamp, {})) return Reads(text, timestamp_);
    if (plain::ReadTimestamp(text, &reader_.row().zone(), micros)) return true;
    int32_t days = 0;
    const bool is_iso = plain::ReadDate(text.substr(0, 10), days);
    return (is_iso || !format_.is_careful()) && Reads(text, timestamp_);
  }

  const TextFormat& format_;
  ValueReader reader_;
  Scratch double_{kDouble};
  Scratch date_{kDate};
  Scratch timestamp_{kTimestamp};
};

// The type of each of `columns` in all rows of a source of strings.
std::vector<DataType> GuessTypes(const Source& source, const std::vector<size_t>& columns,
                                 const TextFormat& format, Workers& workers) {
  std::vector<DataType> types(columns.size());
  std::mutex mutex;
  const std::unique_ptr<Scan> scan = source.Open(columns, {}, workers);
  workers.ForEach(scan->part_count(), [&](size_t part) {
    TypeGuesser guesser(format);
    std::vector<DataType> found(columns.size());
    const std::unique_ptr<PartReader> reader = scan->OpenPart(part);
    while (const size_t count = reader->Next()) {
      workers.CheckCancelled();
      for (size_t i = 0; i < columns.size(); ++i) {
        const WindowValues values = reader->Read(i, {});
        for (size_t row = values.first; row < values.first + count && found[i].id() != kString;
             ++row) {
          if (values.column->IsNull(row)) continue;
          found[i] = Widen(found[i], guesser.TypeOf(values.column->StringAt(row)));
        }
      }
    }
    const std::lock_guard lock(mutex);
    std::ranges::transform(types, found, types.begin(), Widen);
  });
  return types;
}

}  // namespace

Schema InferCsvSchema(const std::shared_ptr<store::ObjectStore>& store,
                      const std::vector<ScanFile>& files, const TextFormat& format,
                      const Schema& expected, Workers& workers) {
  Schema schema = FindNames(*store, files, format, workers);
  FileSet strings{.store = store, .schema = schema};
  std::vector<size_t> untyped;
  for (size_t i = 0; i < schema.size(); ++i) {
    strings.columns.push_back({FileColumn::Kind::kStored, schema[i]});
    if (const std::optional<size_t> known = FindField(expected, schema[i].name)) {
      schema[i].type = expected[*known].type;
      schema[i].nullable = expected[*known].nullable;
    } else if (format.infers_types) {
      untyped.push_back(i);
    }
  }
  if (untyped.empty()) return schema;

  // The scan that follows is the one to report bad records.
  TextFormat quiet = format;
  quiet.rejects = nullptr;
  quiet.mode =
      format.is_careful() ? TextFormat::Mode::kDropMalformed : TextFormat::Mode::kPermissive;
  strings.select = [&](const Predicate&, Workers&) { return files; };
  const std::vector<DataType> types =
      GuessTypes(*MakeTextSource(std::move(strings), quiet), untyped, format, workers);
  for (size_t i = 0; i < untyped.size(); ++i) {
    if (types[i] != kVoid) schema[untyped[i]].type = types[i];
  }
  return schema;
}

}  // namespace bayou::engine
