// Arrays, and the order of nested values.

#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

bool IsNullCell(Cell cell) { return cell.is_null(); }

int64_t Length(Cell array) { return static_cast<int64_t>(array.size()); }

void CompareValues(Row& row) {
  const std::weak_ordering order = row[0] <=> row[1];
  row.result().SetInteger((order > 0) - (order < 0));
}

void In(Row& row) {
  if (row[0].is_null()) return;
  bool saw_null = false;
  for (size_t i = 1; i < row.size(); ++i) {
    if (row[i] == row[0]) return row.result().SetInteger(1);
    saw_null |= row[i].is_null();
  }
  if (!saw_null) row.result().SetInteger(0);
}

// Copies the greatest or the least of the values, leaving out NULLs.
template <bool kGreatest, typename Values>
void CopyExtreme(const Values& values, Target target) {
  std::optional<Cell> best;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i].is_null()) continue;
    if (!best || (kGreatest ? values[i] > *best : values[i] < *best)) best = values[i];
  }
  if (best) target.Copy(*best);
}

template <bool kGreatest>
void ExtremeArgument(Row& row) {
  CopyExtreme<kGreatest>(row, row.result());
}

template <bool kGreatest>
void ExtremeElement(Row& row) {
  CopyExtreme<kGreatest>(row[0], row.result());
}

// Copies an element of the first argument, if it has one at `index`.
bool CopyElement(Row& row, int64_t index) {
  if (index < 0 || index >= Length(row[0])) return false;
  row.result().Copy(row[0][index]);
  return true;
}

void Get(Row& row) { CopyElement(row, row[1].integer()); }

void Subscript(Row& row) {
  if (CopyElement(row, row[1].integer())) return;
  Fail("INVALID_ARRAY_INDEX", "An array of {} elements has no index {}. `get` gives NULL instead.",
       row[0].size(), row[1].integer());
}

// From a position that counts from 1, or from -1 at the end, to an index.
int64_t IndexOfPosition(int64_t position, int64_t length) {
  if (position == 0)
    Fail("INVALID_INDEX_OF_ZERO", "Positions count from 1, or from -1 at the end.");
  return position > 0 ? position - 1 : length + position;
}

template <bool kStrict>
void ElementAt(Row& row) {
  if (CopyElement(row, IndexOfPosition(row[1].integer(), Length(row[0]))) || !kStrict) return;
  Fail("INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
       "An array of {} elements has no position {}. try_element_at gives NULL instead.",
       row[0].size(), row[1].integer());
}

// From 1, or 0 if `value` is not there.
int64_t PositionOf(Cell value, Cell array) {
  for (size_t i = 0; i < array.size(); ++i) {
    if (array[i] == value) return static_cast<int64_t>(i) + 1;
  }
  return 0;
}

bool HasNull(Cell array) { return std::ranges::any_of(array.elements(), IsNullCell); }

void Contains(Row& row) {
  const bool found = PositionOf(row[1], row[0]) > 0;
  if (found || !HasNull(row[0])) row.result().SetInteger(found);
}

void Position(Row& row) { row.result().SetInteger(PositionOf(row[1], row[0])); }

// Keeps the elements of the first argument that `keeps` accepts, in order.
template <typename Keeps>
void Filter(Row& row, const Keeps& keeps) {
  row.result().StartList();
  for (size_t i = 0; i < row[0].size(); ++i) {
    if (keeps(row[0][i])) row.result().Append().Copy(row[0][i]);
  }
}

void Remove(Row& row) {
  Filter(row, [&](Cell element) { return element != row[1]; });
}

void Compact(Row& row) {
  Filter(row, [](Cell element) { return !element.is_null(); });
}

std::set<Cell> SetOf(Cell array) {
  const std::vector<Cell> elements = array.elements();
  return {elements.begin(), elements.end()};
}

// Serves array_distinct as well.
void Union(Row& row) {
  std::set<Cell> seen;
  row.result().StartList();
  for (size_t i = 0; i < row.size(); ++i) {
    for (const Cell element : row[i].elements()) {
      if (seen.insert(element).second) row.result().Append().Copy(element);
    }
  }
}

void Intersect(Row& row) {
  std::set<Cell> wanted = SetOf(row[1]);
  Filter(row, [&](Cell element) { return wanted.erase(element) > 0; });
}

void Except(Row& row) {
  std::set<Cell> unwanted = SetOf(row[1]);
  Filter(row, [&](Cell element) { return unwanted.insert(element).second; });
}

void Overlap(Row& row) {
  const std::set<Cell> others = SetOf(row[1]);
  const bool found = std::ranges::any_of(row[0].elements(), [&](Cell element) {
    return !element.is_null() && others.contains(element);
  });
  const bool unknown =
      row[0].size() > 0 && row[1].size() > 0 && (HasNull(row[0]) || HasNull(row[1]));
  if (found || !unknown) row.result().SetInteger(found);
}

// Puts the last argument at `index` of the first. An index outside it adds NULLs in between.
void InsertAt(Row& row, int64_t index) {
  const int64_t length = Length(row[0]);
  row.Reserve(std::max(index, length) - std::min<int64_t>(index, 0) + 1);
  const Target result = row.result();
  result.StartList();
  for (int64_t i = std::min<int64_t>(index, 0); i <= std::max(index, length); ++i) {
    if (i == index) result.Append().Copy(row[row.size() - 1]);
    if (i >= 0 && i < length) {
      result.Append().Copy(row[0][i]);
    } else if (i < 0 || i < index) {
      result.Append();
    }
  }
}

void Append(Row& row) {
  if (!row[0].is_null()) InsertAt(row, Length(row[0]));
}

void Prepend(Row& row) {
  if (!row[0].is_null()) InsertAt(row, 0);
}

void Insert(Row& row) {
  if (row[0].is_null() || row[1].is_null()) return;
  InsertAt(row, IndexOfPosition(row[1].integer(), Length(row[0]) + 1));
}

void SortArray(Row& row) {
  std::vector<Cell> elements = row[0].elements();
  std::stable_sort(elements.begin(), elements.end());
  if (row.size() == 2 && !row[1].truth()) std::ranges::reverse(elements);
  row.result().SetElements(elements);
}

void SortWithNullsLast(Row& row) {
  std::vector<Cell> elements = row[0].elements();
  std::stable_sort(elements.begin(), elements.end());
  std::ranges::rotate(elements, std::ranges::find_if_not(elements, IsNullCell));
  row.result().SetElements(elements);
}

void CountPositive(Row& row) {
  const std::vector<Cell> orders = row[0].elements();
  if (std::ranges::any_of(orders, IsNullCell)) {
    Fail("COMPARATOR_RETURNS_NULL", "The comparator of array_sort must not give NULL.");
  }
  row.result().SetInteger(
      std::ranges::count_if(orders, [](Cell order) { return order.integer() > 0; }));
}

void SortByRank(Row& row) {
  std::vector<size_t> order(row[0].size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return row[1][i].integer(); });
  row.result().StartList();
  for (const size_t i : order) {
    row.result().Append().Copy(row[0][i]);
  }
}

void Join(Row& row) {
  std::string text;
  bool first = true;
  for (const Cell element : row[0].elements()) {
    if (element.is_null() && row.size() == 2) continue;
    if (!std::exchange(first, false)) text += row[1].text();
    text += (element.is_null() ? row[2] : element).text();
  }
  row.result().SetText(text);
}

void Slice(Row& row) {
  const int64_t position = row[1].integer();
  const int64_t count = row[2].integer();
  if (position == 0) Fail("INVALID_PARAMETER_VALUE.START", "The start of a slice counts from 1.");
  if (count < 0)
    Fail("INVALID_PARAMETER_VALUE.LENGTH", "The length of a slice cannot be {}.", count);
  const int64_t start = IndexOfPosition(position, Length(row[0]));
  row.result().StartList();
  for (int64_t i = start; start >= 0 && i < std::min(start + count, Length(row[0])); ++i) {
    row.result().Append().Copy(row[0][i]);
  }
}

void Flatten(Row& row) {
  if (HasNull(row[0])) return;
  row.result().StartList();
  for (const Cell inner : row[0].elements()) {
    for (size_t i = 0; i < inner.size(); ++i) {
      row.result().Append().Copy(inner[i]);
    }
  }
}

// About what a copy of `value` takes.
size_t BytesOf(Cell value) {
  const DataType& type = value.type();
  size_t bytes = sizeof(Slot);
  if (value.is_null()) return bytes;
  if (type.id() == TypeId::kString || type.id() == TypeId::kBinary) {
    return bytes + value.text().size();
  }
  const bool is_list = type.id() == TypeId::kArray || type.id() == TypeId::kMap;
  for (size_t i = 0; i < (is_list ? value.size() : type.fields().size()); ++i) {
    bytes += BytesOf(is_list ? value[i] : value.field(i));
    if (type.id() == TypeId::kMap) bytes += BytesOf(value.value(i));
  }
  return bytes;
}

void Repeat(Row& row) {
  if (row[1].is_null()) return;
  row.Reserve(row[1].integer(), BytesOf(row[0]));
  row.result().StartList();
  for (int64_t i = 0; i < row[1].integer(); ++i) {
    row.result().Append().Copy(row[0]);
  }
}

void Zip(Row& row) {
  size_t longest = 0;
  for (size_t i = 0; i < row.size(); ++i) {
    longest = std::max(longest, row[i].size());
  }
  row.result().StartList();
  for (size_t index = 0; index < longest; ++index) {
    const Target element = row.result().Append();
    for (size_t i = 0; i < row.size(); ++i) {
      const Target field = element.Field(i);
      if (index < row[i].size()) field.Copy(row[i][index]);
    }
  }
}

void Sequence(Row& row) {
  const Int128 start = row[0].integer();
  const Int128 distance = row[1].integer() - start;
  const int64_t step = row.size() == 3 ? row[2].integer() : distance < 0 ? -1 : 1;
  if (distance != 0 && (step == 0 || (step < 0) != (distance < 0))) {
    Fail("INVALID_PARAMETER_VALUE.SEQUENCE_BOUNDARIES", "Steps of {} do not lead from {} to {}.",
         step, row[0].integer(), row[1].integer());
  }
  const Int128 count = distance == 0 ? 1 : distance / step + 1;
  row.Reserve(count);
  row.result().StartList();
  for (int64_t i = 0; i < count; ++i) {
    row.result().Append().SetInteger(static_cast<int64_t>(start + Int128{i} * step));
  }
}

// `exists` is decided by a true element, and `forall` by a false one.
template <bool kDecisive>
void Quantify(Row& row) {
  for (const Cell truth : row[0].elements()) {
    if (!truth.is_null() && truth.truth() == kDecisive) return row.result().SetInteger(kDecisive);
  }
  if (!HasNull(row[0])) row.result().SetInteger(!kDecisive);
}

constexpr Kernel kKernels[] = {
    {"compare", CompareValues},
    {"in", In, Kernel::kSeesNulls},
    {"greatest", ExtremeArgument<true>, Kernel::kSeesNulls},
    {"least", ExtremeArgument<false>, Kernel::kSeesNulls},
    {"array_max", ExtremeElement<true>},
    {"array_min", ExtremeElement<false>},
    {"get", Get},
    {"subscript", Subscript},
    {"element_at", ElementAt<true>},
    {"try_element_at", ElementAt<false>},
    {"array_contains", Contains},
    {"map_contains_key", Contains},
    {"array_position", Position},
    {"array_remove", Remove},
    {"array_compact", Compact},
    {"array_distinct", Union},
    {"array_union", Union},
    {"array_intersect", Intersect},
    {"array_except", Except},
    {"arrays_overlap", Overlap},
    {"array_append", Append, Kernel::kSeesNulls},
    {"array_prepend", Prepend, Kernel::kSeesNulls},
    {"array_insert", Insert, Kernel::kSeesNulls},
    {"sort_array", SortArray},
    {"array_sort", SortWithNullsLast},
    {"count_positive", CountPositive},
    {"sort_by_rank", SortByRank},
    {"array_join", Join},
    {"slice", Slice},
    {"flatten", Flatten},
    {"array_repeat", Repeat, Kernel::kSeesNulls},
    {"arrays_zip", Zip},
    {"sequence", Sequence},
    {"exists", Quantify<true>},
    {"forall", Quantify<false>},
};

}  // namespace

Kernels ArrayKernels() { return kKernels; }

}  // namespace bayou::engine
