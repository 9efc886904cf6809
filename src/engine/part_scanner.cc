#include "engine/part_scanner.h"

#include <algorithm>

#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/table_filter_set.hpp>
#include <duckdb/storage/table/column_segment.hpp>

#include "base/row_list.h"
#include "engine/vectors.h"

namespace bayou::engine {

static_assert(kWindowRows == STANDARD_VECTOR_SIZE);

PartScanner::PartScanner(duckdb::ClientContext& context, const ScanLayout& layout)
    : layout_(layout), loaded_(layout.types.size()), dictionaries_(layout.types.size()) {
  window_.Initialize(context, layout.types);
  if (!layout.filters) return;

  for (const auto& entry : std::as_const(*layout.filters)) {
    // These only help to skip files and row groups.
    if (duckdb::ExpressionFilter::IsRootNonSelectivityOptionalFilter(entry.Filter())) continue;
    filters_.push_back({entry.GetIndex().GetIndex(),
                        duckdb::TableFilterState::Initialize(context, entry.Filter())});
  }
  std::ranges::stable_partition(filters_, [](const Filter& it) { return !it.state->can_throw; });
}

bool PartScanner::ScanWindow(PartReader& reader, duckdb::DataChunk& output) {
  window_.Reset();
  std::ranges::fill(loaded_, Loaded::kNo);
  const size_t count = reader.Next();
  if (count == 0) return false;

  SelectVisible(reader.Hidden(), count);
  for (Filter& filter : filters_) {
    if (selected_ == 0) break;
    Load(reader, filter.column, count, {});
    ApplyFilter(filter, count);
  }
  if (selected_ == 0) return true;

  // Picking rows out costs more for each than decoding them all.
  std::span<const uint32_t> chosen;
  if (selected_ <= count / 2) {
    // A filter with OR leaves the rows in any order.
    std::span<uint32_t> rows(selection_.data(), selected_);
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(rows);
    chosen = rows;
  }
  for (size_t i = 0; i < layout_.outputs.size(); ++i) {
    const size_t column = layout_.outputs[i];
    Load(reader, column, count, chosen);
    if (selected_ == count || loaded_[column] == Loaded::kChosen) {
      output.data[i].Reference(window_.data[column]);
    } else {
      output.data[i].Slice(window_.data[column], selection_, selected_);
    }
  }
  output.SetChildCardinality(selected_);
  return true;
}

void PartScanner::SelectVisible(std::span<const uint32_t> hidden, size_t count) {
  selected_ = count - hidden.size();
  if (hidden.empty()) return selection_.Initialize(nullptr, 0);

  selection_.Initialize(kWindowRows);
  ListRowsExcept(hidden, {selection_.data(), selected_});
}

void PartScanner::ApplyFilter(Filter& filter, size_t count) {
  duckdb::Vector& vector = window_.data[filter.column];
  // A filter that can fail must not see the entries of rows that are ruled out.
  if (loaded_[filter.column] != Loaded::kDictionary || filter.state->can_throw) {
    duckdb::ColumnSegment::FilterSelection(selection_, vector, *filter.state, count, selected_);
    return;
  }

  if (filter.judged != dictionaries_[filter.column].column) JudgeDictionary(filter);
  const uint32_t* indices = duckdb::DictionaryVector::SelVector(vector).data();
  const uint8_t* passes = filter.passes.data();
  const uint32_t* before = selection_.data();
  duckdb::SelectionVector passing(selected_);
  uint32_t* next = passing.data();
  for (uint32_t i = 0; i < selected_; ++i) {
    const uint32_t row = before != nullptr ? before[i] : i;
    *next = row;
    next += passes[indices[row]];
  }
  selected_ = next - passing.data();
  selection_.Initialize(passing);
}

void PartScanner::JudgeDictionary(Filter& filter) {
  const Dictionary& dictionary = dictionaries_[filter.column];
  duckdb::SelectionVector passing;
  duckdb::idx_t count = dictionary.column->size;
  duckdb::ColumnSegment::FilterSelection(passing, dictionary.entry->data, *filter.state,
                                         dictionary.column->size, count);
  filter.judged = dictionary.column;
  filter.passes.assign(dictionary.column->size, 0);
  for (size_t i = 0; i < count; ++i) {
    filter.passes[passing.get_index(i)] = 1;
  }
}

void PartScanner::Load(PartReader& reader, size_t column, size_t count,
                       std::span<const uint32_t> chosen) {
  if (loaded_[column] != Loaded::kNo) return;
  loaded_[column] = Loaded::kWindow;

  const WindowValues values = reader.Read(column, chosen);
  duckdb::Vector& vector = window_.data[column];
  switch (values.layout) {
    case WindowValues::Layout::kAll:
      return FillVector(values.column, values.first, count, vector);
    case WindowValues::Layout::kChosen:
      loaded_[column] = Loaded::kChosen;
      return FillVector(values.column, 0, chosen.size(), vector);
    case WindowValues::Layout::kConstant:
      FillVector(values.column, 0, 1, vector);
      vector.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
      return duckdb::FlatVector::SetSize(vector, count);
    case WindowValues::Layout::kDictionary:
      loaded_[column] = Loaded::kDictionary;
      return LoadDictionary(column, values, count);
  }
}

void PartScanner::LoadDictionary(size_t column, const WindowValues& values, size_t count) {
  Dictionary& dictionary = dictionaries_[column];
  if (dictionary.column != values.column) {
    dictionary.column = values.column;
    dictionary.entry = duckdb::DictionaryVector::CreateReusableDictionary(layout_.types[column],
                                                                          values.column->size);
    FillVector(values.column, 0, values.column->size, dictionary.entry->data);
  }
  duckdb::SelectionVector indices(count);
  std::copy_n(values.indices.data(), count, indices.data());
  window_.data[column].Dictionary(dictionary.entry, indices, count);
}

}  // namespace bayou::engine
