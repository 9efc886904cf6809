#include "commands/write/key_join.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "engine/direct_scan.h"
#include "engine/key_index.h"

namespace bayou::commands {
namespace {

using engine::KeyIndex;

// A key's number is its target row: the file, and then this many bits for the position.
constexpr int kRowBits = 36;
constexpr int64_t kMaxRow = (int64_t{1} << kRowBits) - 1;
constexpr int64_t kMaxFile = INT64_MAX >> kRowBits;

// Ends a scan that shows the join to be one for DuckDB.
struct Unfit {};

// Takes rows that have their keys at given positions.
class KeySink : public engine::Sink {
 public:
  KeySink(KeyIndex& index, std::vector<size_t> positions)
      : index_(index), positions_(std::move(positions)), keys_(positions_.size()) {}

  void Finish() override {}

 protected:
  KeyIndex& index() { return index_; }

  KeyIndex::Keys KeysOf(const Batch& rows) {
    std::ranges::transform(positions_, keys_.begin(), [&](size_t i) { return &rows.columns[i]; });
    return keys_;
  }

  const KeyIndex::Hits& Find(const Batch& rows) {
    index_.Find(KeysOf(rows), hits_);
    return hits_;
  }

 private:
  KeyIndex& index_;
  std::vector<size_t> positions_;
  std::vector<const Column*> keys_;
  KeyIndex::Hits hits_;
};

class IndexingSink final : public KeySink {
 public:
  using KeySink::KeySink;

  void Add(Batch& rows, size_t) override {
    if (!index().Add(KeysOf(rows))) throw Unfit();
  }
};

// Takes target rows whose first columns are their file and position.
class LocatingSink final : public KeySink {
 public:
  using KeySink::KeySink;

  void Add(Batch& rows, size_t) override {
    const KeyIndex::Hits& hits = Find(rows);
    const auto files = rows.columns[0].values.As<int64_t>();
    const auto positions = rows.columns[1].values.As<int64_t>();
    for (size_t i = 0; i < hits.rows.size(); ++i) {
      const int64_t file = files[hits.rows[i]];
      const int64_t row = positions[hits.rows[i]];
      if (file > kMaxFile || row > kMaxRow) throw Unfit();
      if (!index().Assign(hits.slots[i], file << kRowBits | row)) throw Unfit();
    }
  }
};

// Takes source rows whose first columns are the query's values, and adds the control columns.
class JoiningSink final : public KeySink {
 public:
  JoiningSink(KeyIndex& index, std::vector<size_t> positions, const KeyJoin& join,
              const RowQuery& query, std::unique_ptr<engine::Sink> next)
      : KeySink(index, std::move(positions)),
        join_(join),
        value_count_(query.carried_columns.size()),
        joined_(query.schema),
        next_(std::move(next)) {}

  void Add(Batch& rows, size_t) override {
    const KeyIndex::Hits& hits = Find(rows);
    targets_.assign(rows.size, kUnmatched);
    for (size_t i = 0; i < hits.rows.size(); ++i) {
      if (const auto number = index().NumberAt(hits.slots[i])) targets_[hits.rows[i]] = *number;
    }
    kept_.clear();
    for (uint32_t row = 0; row < rows.size; ++row) {
      if (ActionAt(row) != 0) kept_.push_back(row);
    }
    if (kept_.empty()) return;

    joined_.Clear();
    joined_.size = kept_.size();
    for (size_t i = 0; i < value_count_; ++i) {
      if (kept_.size() == rows.size) {
        std::swap(joined_.columns[i], rows.columns[i]);
      } else {
        joined_.columns[i].AppendRows(rows.columns[i], kept_);
      }
    }
    AddControl();
    next_->Add(joined_, 0);
  }

  void Finish() override { next_->Finish(); }

 private:
  static constexpr int64_t kUnmatched = -1;

  int32_t ActionAt(uint32_t row) const {
    return targets_[row] == kUnmatched ? join_.unmatched_action : join_.matched_action;
  }

  void AddControl() {
    Fill<int32_t>(RowQuery::kAction, [&](uint32_t row) { return ActionAt(row); });
    if (joined_.columns.size() <= value_count_ + RowQuery::kFile) return;
    Fill<int64_t>(RowQuery::kFile, [&](uint32_t row) { return targets_[row] >> kRowBits; });
    Fill<int64_t>(RowQuery::kRow, [&](uint32_t row) { return targets_[row] & kMaxRow; });
  }

  template <typename Number, typename NumberOf>
  void Fill(size_t control, NumberOf number_of) {
    Column& column = joined_.columns[value_count_ + control];
    std::ranges::transform(kept_, column.values.Extend<Number>(kept_.size()), number_of);
    column.AppendNullFlags(nullptr, kept_.size());
  }

  const KeyJoin& join_;
  const size_t value_count_;
  std::vector<int64_t> targets_;
  std::vector<uint32_t> kept_;
  Batch joined_;
  std::unique_ptr<engine::Sink> next_;
};

// The source's columns that the query gives as its values, if that is all that it does.
std::optional<std::vector<size_t>> FindValueColumns(const KeyJoin& join, const RowQuery& query) {
  if (!query.picked_columns) return std::nullopt;
  const size_t first = join.target->schema().size();
  std::vector<size_t> columns;
  for (const size_t picked : *query.picked_columns) {
    if (picked < first) return std::nullopt;
    columns.push_back(picked - first);
    if (join.source->schema()[picked - first].type != query.schema[columns.size() - 1].type) {
      return std::nullopt;
    }
  }
  return columns;
}

// Scans `columns` and the keys of one side of the join. `make_sink` learns where the keys are.
template <typename MakeSink>
void ScanWithKeys(const engine::Source& source, std::vector<size_t> columns, const KeyJoin& join,
                  size_t KeyJoin::Key::* side, Workers& workers, MakeSink make_sink) {
  std::vector<size_t> positions;
  for (const KeyJoin::Key& key : join.keys) {
    positions.push_back(std::ranges::find(columns, key.*side) - columns.begin());
    if (positions.back() == columns.size()) columns.push_back(key.*side);
  }
  engine::ScanDirectly(source, columns, [&] { return make_sink(positions); }, workers);
}

}  // namespace

bool RunKeyJoin(const KeyJoin& join, const RowQuery& query, const engine::SinkFactory& make_sink,
                Context& context) {
  // The keys take the share of memory that DuckDB would have had.
  const std::optional<size_t> memory = KeyIndex::MemoryFor(join.source_rows, join.source_key_bytes);
  const std::optional<std::vector<size_t>> values = FindValueColumns(join, query);
  if (!values || !memory || *memory > context.resources().database->limits().memory_bytes) {
    return false;
  }

  std::vector<KeyIndex::Part> parts;
  for (const KeyJoin::Key& key : join.keys) {
    parts.push_back({join.source->schema()[key.source_column].type, key.matches_null});
  }
  KeyIndex index(std::move(parts), join.source_rows);
  Workers& workers = context.workers();
  const size_t file_column = join.target->schema().size() - 2;
  try {
    ScanWithKeys(*join.source, {}, join, &KeyJoin::Key::source_column, workers,
                 [&](const auto& keys) { return std::make_unique<IndexingSink>(index, keys); });
    ScanWithKeys(*join.target, {file_column, file_column + 1}, join, &KeyJoin::Key::target_column,
                 workers,
                 [&](const auto& keys) { return std::make_unique<LocatingSink>(index, keys); });
  } catch (const Unfit&) {
    return false;
  }
  ScanWithKeys(*join.source, *values, join, &KeyJoin::Key::source_column, workers,
               [&](const auto& keys) {
                 return std::make_unique<JoiningSink>(index, keys, join, query, make_sink());
               });
  return true;
}

}  // namespace bayou::commands
