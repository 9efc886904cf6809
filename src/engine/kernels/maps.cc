// Maps, and the rows of generators.

#include <map>

#include "engine/kernels/row.h"

namespace bayou::engine {
namespace {

void AddEntry(Target map, Cell key, Cell value) {
  const auto [key_target, value_target] = map.AppendEntry();
  key_target.Copy(key);
  // Spark has no key -0.0.
  if (key.type().is_floating() && !key.is_null()) key_target.SetReal(key.real() + 0.0);
  value_target.Copy(value);
}

// Builds the result from the entries that `fill` adds.
template <typename Fill>
void BuildMap(Row& row, const Fill& fill) {
  row.result().StartList();
  fill(row.result());
  row.result().CheckKeys();
}

void MakeMap(Row& row) {
  BuildMap(row, [&](Target map) {
    for (size_t i = 0; i < row.size(); i += 2) {
      AddEntry(map, row[i], row[i + 1]);
    }
  });
}

void FromArrays(Row& row) {
  if (row[0].size() != row[1].size()) {
    Fail("INVALID_PARAMETER_VALUE.LENGTH", "A map cannot have {} keys and {} values.",
         row[0].size(), row[1].size());
  }
  BuildMap(row, [&](Target map) {
    for (size_t i = 0; i < row[0].size(); ++i) {
      AddEntry(map, row[0][i], row[1][i]);
    }
  });
}

void FromEntries(Row& row) {
  const std::vector<Cell> entries = row[0].elements();
  for (const Cell entry : entries) {
    if (entry.is_null()) return;
  }
  BuildMap(row, [&](Target map) {
    for (const Cell entry : entries) {
      AddEntry(map, entry.field(0), entry.field(1));
    }
  });
}

void Concat(Row& row) {
  BuildMap(row, [&](Target map) {
    for (size_t argument = 0; argument < row.size(); ++argument) {
      for (size_t i = 0; i < row[argument].size(); ++i) {
        AddEntry(map, row[argument][i], row[argument].value(i));
      }
    }
  });
}

void ValueOfKey(Row& row) {
  for (size_t i = 0; i < row[0].size(); ++i) {
    if (row[0][i] == row[1]) return row.result().Copy(row[0].value(i));
  }
}

// A struct for each key of two maps: the key, and its value in each.
void ZipMaps(Row& row) {
  std::map<Cell, Target> zipped;
  row.result().StartList();
  for (const size_t side : {0, 1}) {
    for (size_t i = 0; i < row[side].size(); ++i) {
      const Cell key = row[side][i];
      if (!zipped.contains(key))
        zipped.emplace(key, row.result().Append()).first->second.Field(0).Copy(key);
      zipped.at(key).Field(side + 1).Copy(row[side].value(i));
    }
  }
}

// A row has the element, or the key and the value. One more field, in front, is the position.
void Explode(Row& row) {
  const Cell source = row[0];
  const size_t first =
      row.result().type().element().fields().size() - source.type().fields().size();
  row.result().StartList();
  for (size_t i = 0; i < source.size(); ++i) {
    const Target fields = row.result().Append();
    if (first == 1) fields.Field(0).SetInteger(static_cast<int64_t>(i));
    fields.Field(first).Copy(source[i]);
    if (source.type().id() == TypeId::kMap) fields.Field(first + 1).Copy(source.value(i));
  }
}

void OuterRows(Row& row) {
  if (!row[0].is_null() && row[0].size() > 0) return row.result().Copy(row[0]);
  row.result().StartList();
  row.result().Append().Field(0);
}

void Stack(Row& row) {
  const size_t width = row.result().type().element().fields().size();
  row.Reserve(row[0].integer(), (1 + width) * sizeof(Slot));
  row.result().StartList();
  for (size_t line = 0; line < row[0].integer(); ++line) {
    const Target fields = row.result().Append();
    for (size_t column = 0; column < width; ++column) {
      const Target field = fields.Field(column);
      if (const size_t i = 1 + line * width + column; i < row.size()) field.Copy(row[i]);
    }
  }
}

constexpr Kernel kKernels[] = {
    {"map", MakeMap, Kernel::kSeesNulls},
    {"map_from_arrays", FromArrays},
    {"map_from_entries", FromEntries},
    {"map_concat", Concat},
    {"map_value", ValueOfKey},
    {"zip_maps", ZipMaps},
    {"explode", Explode},
    {"outer_rows", OuterRows, Kernel::kSeesNulls},
    {"stack", Stack, Kernel::kSeesNulls},
};

}  // namespace

Kernels MapKernels() { return kKernels; }

}  // namespace bayou::engine
