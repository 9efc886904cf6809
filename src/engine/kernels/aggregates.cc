// The last step of aggregates: from DuckDB's sum, or from the group as a list, to Spark's result.

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"
#include "engine/kernels/decimal.h"
#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

// The values of a group, without NULLs.
std::vector<Cell> Present(Cell group) {
  if (group.is_null()) return {};
  std::vector<Cell> values = group.elements();
  std::erase_if(values, [](Cell value) { return value.is_null(); });
  return values;
}

std::vector<Cell> Sorted(Cell group, bool descending) {
  std::vector<Cell> values = Present(group);
  std::sort(values.begin(), values.end());
  if (descending) std::ranges::reverse(values);
  return values;
}

void NarrowSum(Row& row) {
  const Target result = row.result();
  if (result.type().id() != TypeId::kDecimal) return SetIntegerOrFail(row[0].decimal(), result);
  const std::optional<Int128> sum = Rescale(Decimal::Of(row[0]), result.type());
  if (!sum)
    Fail("ARITHMETIC_OVERFLOW", "A sum does not fit {}.", ToUpper(result.type().ToString()));
  result.SetDecimal(*sum);
}

void Average(Row& row) {
  const Target result = row.result();
  if (result.type().id() != TypeId::kDecimal) {
    return SetIntegerOrFail(DivideRounding(row[0].decimal(), row[1].integer(), Rounding::kHalfUp),
                            result);
  }
  SetDecimalOrFail(Divide(Decimal::Of(row[0]), Decimal::Of(row[1]), result.type()), result);
}

void CompleteRow(Row& row) {
  for (size_t i = 0; i < row.size(); ++i) {
    row.result().Field(i).Copy(row[i]);
  }
}

// The arguments are the group, and whether to leave out NULLs.
std::vector<Cell> Collected(const Row& row) {
  return row[1].truth() || row[0].is_null() ? Present(row[0]) : row[0].elements();
}

void CollectList(Row& row) { row.result().SetElements(Collected(row)); }

void CollectSet(Row& row) {
  std::vector<Cell> values = Collected(row);
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  row.result().SetElements(values);
}

void ListAgg(Row& row) {
  const std::vector<Cell> values = Present(row[0]);
  if (values.empty()) return;
  std::string text(values[0].text());
  for (size_t i = 1; i < values.size(); ++i) {
    text.append(row[1].text()).append(values[i].text());
  }
  row.result().SetText(text);
}

// The values of a group in order, each as often as its frequency says.
class Ranking {
 public:
  // The group holds numbers or moments, or structs of one and its frequency.
  Ranking(Cell group, bool descending) : values_(Sorted(group, descending)) {
    if (!group.type().element().is_nested()) return;
    std::erase_if(values_,
                  [](Cell pair) { return pair.field(0).is_null() || pair.field(1).is_null(); });
    Int128 total = 0;
    for (Cell& value : values_) {
      const int64_t frequency = value.field(1).integer();
      if (frequency < 0) {
        Fail("NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION", "A frequency cannot be {}.", frequency);
      }
      ends_.push_back(total += frequency);
      value = value.field(0);
    }
  }

  Int128 size() const { return ends_.empty() ? values_.size() : ends_.back(); }

  Cell operator[](double rank) const {
    const Int128 whole = std::clamp<Int128>(static_cast<Int128>(rank), 0, size() - 1);
    if (ends_.empty()) return values_[static_cast<size_t>(whole)];
    return values_[std::ranges::upper_bound(ends_, whole) - ends_.begin()];
  }

 private:
  std::vector<Cell> values_;
  std::vector<Int128> ends_;  // The rank after each value's last. Empty without frequencies.
};

void Interpolate(const Ranking& ranking, double fraction, Target target) {
  const double position = static_cast<double>(ranking.size() - 1) * fraction;
  const double lower = std::floor(position);
  const double upper = std::ceil(position);
  const double below = ranking[lower].real();
  const double above = ranking[upper].real();
  target.SetReal(below == above ? below : (upper - position) * below + (position - lower) * above);
}

void Pick(const Ranking& ranking, double fraction, Target target) {
  target.Copy(ranking[std::ceil(static_cast<double>(ranking.size()) * fraction) - 1]);
}

// The arguments are the group, a fraction or an array of them, and whether the order descends.
template <void (*kChoose)(const Ranking&, double, Target)>
void Percentile(Row& row) {
  const Ranking ranking(row[0], row[2].truth());
  const bool several = row[1].type().is_nested();
  if (several && ranking.size() > 0) row.result().StartList();
  for (const Cell fraction : several ? row[1].elements() : std::vector{row[1]}) {
    if (fraction.is_null() || !(fraction.real() >= 0 && fraction.real() <= 1)) {
      Fail("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", "A percentage must be from 0.0 to 1.0.");
    }
    if (ranking.size() == 0) continue;
    kChoose(ranking, fraction.real(), several ? row.result().Append() : row.result());
  }
}

void Mode(Row& row) {
  const std::vector<Cell> sorted = Sorted(row[0], row[1].truth());
  size_t best_start = 0;
  size_t best_count = 0;
  for (size_t start = 0, end = 0; start < sorted.size(); start = end) {
    while (end < sorted.size() && sorted[end] == sorted[start])
      ++end;
    if (end - start > best_count) {
      best_start = start;
      best_count = end - start;
    }
  }
  if (best_count > 0) row.result().Copy(sorted[best_start]);
}

// Skewness for the third moment, and excess kurtosis for the fourth.
template <int kOrder>
void StandardizedMoment(Row& row) {
  const std::vector<Cell> values = Present(row[0]);
  const auto count = static_cast<double>(values.size());
  double total = 0;
  for (const Cell value : values) {
    total += value.real();
  }
  double second = 0;
  double higher = 0;
  for (const Cell value : values) {
    second += std::pow(value.real() - total / count, 2);
    higher += std::pow(value.real() - total / count, kOrder);
  }
  if (second == 0) return;
  row.result().SetReal(kOrder == 3 ? std::sqrt(count) * higher / std::sqrt(second * second * second)
                                   : count * higher / (second * second) - 3);
}

void AppendBigEndian(UInt128 bits, int bytes, std::string& key) {
  for (int i = bytes - 1; i >= 0; --i) {
    key += static_cast<char>(bits >> (8 * i));
  }
}

// Appends bytes whose order is the order of the values.
void AppendSortKey(Cell value, std::string& key) {
  key += value.is_null() ? '\1' : '\2';
  if (value.is_null()) return;
  const DataType& type = value.type();
  if (type.id() == TypeId::kStruct) {
    for (size_t i = 0; i < type.fields().size(); ++i) {
      AppendSortKey(value.field(i), key);
    }
  } else if (type.id() == TypeId::kArray) {
    for (size_t i = 0; i < value.size(); ++i) {
      AppendSortKey(value[i], key);
    }
    key += '\0';
  } else if (type.id() == TypeId::kString || type.id() == TypeId::kBinary) {
    for (const char byte : value.text()) {
      key += byte;
      if (byte == '\0') key += '\1';
    }
    key.append(2, '\0');
  } else if (type.is_floating()) {
    const auto bits =
        std::bit_cast<uint64_t>(std::isnan(value.real()) ? double{NAN} : value.real() + 0.0);
    AppendBigEndian(bits >> 63 ? ~bits : bits | uint64_t{1} << 63, 8, key);
  } else {
    AppendBigEndian(value.exact() ^ UInt128{1} << 127, 16, key);
  }
}

void SortKey(Row& row) {
  std::string key;
  AppendSortKey(row[0], key);
  row.result().SetText(key);
}

constexpr Kernel kKernels[] = {
    {"narrow_sum", NarrowSum},
    {"average", Average},
    {"complete_row", CompleteRow},
    {"collect_list", CollectList, Kernel::kSeesNulls},
    {"collect_set", CollectSet, Kernel::kSeesNulls},
    {"listagg", ListAgg},
    {"percentile", Percentile<Interpolate>},
    {"percentile_disc", Percentile<Pick>},
    {"mode", Mode},
    {"skewness", StandardizedMoment<3>},
    {"kurtosis", StandardizedMoment<4>},
    {"sort_key", SortKey},
};

}  // namespace

Kernels AggregateKernels() { return kKernels; }

}  // namespace bayou::engine
