#include "engine/text/csv_column.h"

#include <cstring>
#include <type_traits>

#include "engine/text/plain_values.h"
#include "engine/text/value_reader.h"

namespace bayou::engine {
namespace {

class ColumnFiller {
 public:
  ColumnFiller(const CsvColumn& column, const CsvOptions& options, ValueReader& reader, Column& out,
               std::vector<size_t>& failed)
      : column_(column),
        null_text_(options.null_text),
        empty_text_(options.empty_text),
        reader_(reader),
        out_(out),
        failed_(failed),
        nulls_(column.starts.size()) {}

  void Fill() {
    FillValues();
    out_.AppendNullFlags(nulls_.data(), nulls_.size());
  }

 private:
  // False for NULL.
  bool TextAt(size_t row, std::string_view& text) const {
    text = column_.fields[column_.starts[row]];
    if (text.empty()) {
      if (text.data() == nullptr) return false;
      text = empty_text_;
    }
    return text != null_text_;
  }

  void FillValues() {
    const DataType& type = out_.type;
    const auto integer = [](std::string_view text, auto& value) {
      return plain::ReadInteger(text, value);
    };
    const auto real = [](std::string_view text, auto& value) {
      return plain::ReadReal(text, value);
    };
    const auto decimal = [&](std::string_view text, auto& value) {
      return plain::ReadDecimal(text, type.precision(), type.scale(), value);
    };
    const auto never = [](std::string_view, auto&) { return false; };
    switch (type.id()) {
      case TypeId::kString:
      case TypeId::kBinary:
        return FillStrings();
      case TypeId::kBoolean:
        return FillFixed<int8_t>([](std::string_view text, int8_t& value) {
          value = text == "true" ? 1 : 0;
          return value != 0 || text == "false";
        });
      case TypeId::kByte:
        return FillFixed<int8_t>(integer);
      case TypeId::kShort:
        return FillFixed<int16_t>(integer);
      case TypeId::kInteger:
        return FillFixed<int32_t>(integer);
      case TypeId::kLong:
        return FillFixed<int64_t>(integer);
      case TypeId::kFloat:
        return FillFixed<float>(real);
      case TypeId::kDouble:
        return FillFixed<double>(real);
      case TypeId::kDecimal:
        return ValueWidth(type) == 8 ? FillFixed<int64_t>(decimal) : FillFixed<Int128>(decimal);
      case TypeId::kDate:
        return FillFixed<int32_t>(
            [](std::string_view text, int32_t& days) { return plain::ReadDate(text, days); });
      case TypeId::kTimestamp:
      case TypeId::kTimestampNtz: {
        const TimeZone* zone = type == TypeId::kTimestamp ? &reader_.row().zone() : nullptr;
        return FillFixed<int64_t>([zone](std::string_view text, int64_t& micros) {
          return plain::ReadTimestamp(text, zone, micros);
        });
      }
      default:
        return ValueWidth(type) == 4 ? FillFixed<int32_t>(never) : FillFixed<int64_t>(never);
    }
  }

  void FillStrings() {
    auto* ends = out_.offsets.Extend<uint32_t>(nulls_.size());
    for (size_t row = 0; row < nulls_.size(); ++row) {
      std::string_view text;
      if (TextAt(row, text)) {
        out_.values.Append(AsBytes(text));
      } else {
        nulls_[row] = 1;
      }
      ends[row] = out_.values.size();
    }
    CheckedOffset(out_.values.size());
  }

  template <typename Stored, typename ReadPlain>
  void FillFixed(const ReadPlain& read_plain) {
    const bool tries_plain = reader_.AgreesWithPlain(out_.type, column_.spelling);
    Stored* values = out_.values.Extend<Stored>(nulls_.size());
    Scratch scratch(out_.type);
    for (size_t row = 0; row < nulls_.size(); ++row) {
      std::string_view text;
      const bool has_text = TextAt(row, text);
      if (has_text && tries_plain && read_plain(text, values[row])) continue;

      scratch.target().SetNull();
      if (has_text && !reader_.Read(text, scratch.target(), column_.spelling)) {
        failed_.push_back(row);
      }
      nulls_[row] = scratch.cell().is_null() ? 1 : 0;
      if constexpr (std::is_floating_point_v<Stored>) {
        values[row] = static_cast<Stored>(scratch.cell().real());
      } else {
        values[row] = static_cast<Stored>(scratch.cell().exact());
      }
    }
  }

  const CsvColumn column_;
  const std::string_view null_text_;
  const std::string_view empty_text_;
  ValueReader& reader_;
  Column& out_;
  std::vector<size_t>& failed_;
  std::vector<uint8_t> nulls_;
};

}  // namespace

void ReadCsvColumn(const CsvColumn& column, const CsvOptions& options, ValueReader& reader,
                   Column& out, std::vector<size_t>& failed) {
  ColumnFiller(column, options, reader, out, failed).Fill();
}

}  // namespace bayou::engine
