// The records of a JSON file as rows.

#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "engine/kernels/json_reader.h"
#include "engine/text/json_records.h"
#include "engine/text/plain_values.h"
#include "engine/text/value_reader.h"

namespace bayou::engine {
namespace {

using Kind = Json::Kind;

struct Fault {
  std::string column;
  std::string reason;
};

// Adds to Spark's rules for from_json those for files, and says what went wrong first.
class RecordReader final : public JsonReader {
 public:
  RecordReader(const TextFormat& format, ValueReader& values)
      : JsonReader(values.options(), values.row()), format_(format), values_(values) {}

  std::optional<Fault> ReadRecord(const Json& object, Target target) {
    fault_.reset();
    Read(object, target);
    return std::move(fault_);
  }

  bool Read(const Json& json, Target target) override {
    if (ReadPlain(json, target)) return true;
    const bool was_sound = !fault_;
    const bool fits = ReadOther(json, target);
    if (!fits && !fault_) {
      fault_.emplace();
      if (!format_.keeps_bad_records()) fault_->reason = Explain(json, target.type());
    }
    if (was_sound && fault_ && !json.key.empty()) {
      fault_->column.insert(0, SpellName(json.key) + (fault_->column.empty() ? "" : "."));
    }
    return fits;
  }

 private:
  std::optional<size_t> FindOtherField(const Schema& fields, std::string_view key) override {
    if (!format_.is_careful()) return std::nullopt;
    const std::optional<size_t> position = FindField(fields, key);
    if (!position && !fault_ && format_.wants_all_keys) {
      fault_ = {SpellName(key),
                "The table has no such column. To add it, set the copy option "
                "mergeSchema; to leave it out, SELECT the others."};
    }
    return position;
  }

  bool ReadPlain(const Json& json, Target target) {
    if (target.type().id() == TypeId::kString && json.kind != Kind::kNull) {
      // In a file, unlike in from_json, any value is kept as it is written.
      target.BorrowText(json.text);
      return true;
    }
    if (json.kind == Kind::kNumber) return ReadPlainNumber(json.text, target);
    if (json.kind != Kind::kString) return false;
    // Writers put a decimal in quotes, so that it does not become a double.
    if (target.type().id() == TypeId::kDecimal) {
      return !format_.decimal_mark && ReadPlainNumber(json.text, target);
    }
    return format_.patterns.empty() && ReadPlainMoment(json.text, target);
  }

  static bool ReadPlainNumber(std::string_view text, Target target) {
    const DataType& type = target.type();
    if (int64_t big = 0; type.id() == TypeId::kLong && plain::ReadInteger(text, big)) {
      target.SetInteger(big);
    } else if (int32_t small = 0;
               type.id() == TypeId::kInteger && plain::ReadInteger(text, small)) {
      target.SetInteger(small);
    } else if (double real = 0; type.id() == TypeId::kDouble && plain::ReadReal(text, real)) {
      target.SetReal(real);
    } else if (Int128 unscaled = 0;
               type.id() == TypeId::kDecimal &&
               plain::ReadDecimal(text, type.precision(), type.scale(), unscaled)) {
      target.SetDecimal(unscaled);
    } else {
      return false;
    }
    return true;
  }

  bool ReadPlainMoment(std::string_view text, Target target) {
    const TypeId id = target.type().id();
    if (int32_t days = 0; id == TypeId::kDate && plain::ReadDate(text, days)) {
      target.SetInteger(days);
      return true;
    }
    if (id != TypeId::kTimestamp && id != TypeId::kTimestampNtz) return false;
    int64_t micros = 0;
    const TimeZone* zone = id == TypeId::kTimestamp ? &values_.row().zone() : nullptr;
    if (!plain::ReadTimestamp(text, zone, micros)) return false;
    target.SetInteger(micros);
    return true;
  }

  bool ReadOther(const Json& json, Target target) {
    const DataType& type = target.type();
    if (!format_.is_careful() || type.is_nested() || type.id() == TypeId::kBinary) {
      return JsonReader::Read(json, target);
    }
    if (json.kind == Kind::kString) return values_.Read(json.text, target, {});
    if (json.kind != Kind::kNumber) return JsonReader::Read(json, target);
    // Spark takes a number for seconds. One that lies past the year 5000 is not.
    constexpr size_t kMostDigitsOfSeconds = 11;
    if (type.id() == TypeId::kTimestamp && json.text.size() > kMostDigitsOfSeconds) return false;
    return JsonReader::Read(json, target) ||
           (type.is_integral() && values_.Read(json.text, target, {.decimal_mark = '.'}));
  }

  std::string Explain(const Json& json, const DataType& type) const {
    if (json.kind == Kind::kString) return values_.Explain(json.text, type);
    return Format("{} is not of the type {}.", ShowText(json.text), ToUpper(type.ToString()));
  }

  const TextFormat& format_;
  ValueReader& values_;
  std::optional<Fault> fault_;
};

class JsonDecoder final : public BlockDecoder {
 public:
  explicit JsonDecoder(const JsonFile& file)
      : file_(file),
        format_(file.format()),
        corrupt_column_(FindField(file.schema(), format_.corrupt_column)),
        parser_(format_),
        values_(format_),
        reader_(format_, values_),
        row_(DataType::Struct(file.schema())) {}

  void Start(Block& block) override {
    block_ = &block;
    rest_ = block.text();
  }

  std::optional<size_t> Decode(std::span<Column* const> columns) override {
    if (rest_.empty()) return std::nullopt;
    row_.Reset(1);
    size_t count = 0;
    while (count < (format_.reads_ahead ? kWindowRows : 1)) {
      const std::string_view record = file_.TakeRecord(rest_);
      if (record.empty()) break;
      count += DecodeRecord(record, columns);
    }
    return count;
  }

 private:
  // Returns how many rows it gave.
  size_t DecodeRecord(std::string_view record, std::span<Column* const> columns) {
    const Target row(row_, 0);
    const std::optional<std::span<const Json>> objects = parser_.Parse(record);
    if (!objects) {
      row.SetNull();
      return Finish(record, DescribeMalformed(record), columns) ? 1 : 0;
    }
    size_t count = 0;
    for (const Json& object : *objects) {
      row.SetNull();
      std::optional<Fault> fault = reader_.ReadRecord(object, row);
      if (!fault) fault = FindMissingValue();
      count += Finish(record, std::move(fault), columns) ? 1 : 0;
    }
    return count;
  }

  static Fault DescribeMalformed(std::string_view record) {
    if (!IsValidUtf8(record)) return {"", "The record is not UTF-8. Set the option encoding."};
    return {"", Format("{} is not a JSON object.", ShowText(record))};
  }

  std::optional<Fault> FindMissingValue() const {
    const Schema& schema = file_.schema();
    for (size_t i = 0; i < schema.size(); ++i) {
      if (schema[i].nullable || !Cell(row_, 0).field(i).is_null()) continue;
      return Fault{SpellName(schema[i].name), "The column is NOT NULL, and the value is missing."};
    }
    return std::nullopt;
  }

  // Returns whether the row stays.
  bool Finish(std::string_view record, std::optional<Fault> fault,
              std::span<Column* const> columns) {
    if (fault && !Tolerates(record, *fault)) return false;
    if (corrupt_column_) {
      const Target text(row_.children[*corrupt_column_], 0);
      fault ? text.SetText(RepairUtf8(record)) : text.SetNull();
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] != nullptr) AppendCell(Cell(row_, 0).field(i), *columns[i]);
    }
    return true;
  }

  bool Tolerates(std::string_view record, Fault& fault) {
    if (format_.keeps_bad_records()) return true;
    format_.Reject({file_.path(), block_->LineAt(record.begin()), std::move(fault.column),
                    std::move(fault.reason), RepairUtf8(record)});
    return false;
  }

  const JsonFile& file_;
  const TextFormat& format_;
  const std::optional<size_t> corrupt_column_;
  JsonRecordParser parser_;
  ValueReader values_;
  RecordReader reader_;
  Batch row_;
  Block* block_ = nullptr;
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<BlockDecoder> JsonFile::MakeDecoder() const {
  return std::make_unique<JsonDecoder>(*this);
}

}  // namespace bayou::engine
