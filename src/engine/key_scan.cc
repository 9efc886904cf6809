#include "engine/key_scan.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <utility>

#include "engine/direct_scan.h"
#include "engine/key_index.h"
#include "engine/spooled_source.h"

namespace bayou::engine {
namespace {

constexpr size_t kSpooledRows = 32'768;

class VisitingSink final : public Sink {
 public:
  explicit VisitingSink(const std::function<void(const Batch&)>& visit) : visit_(visit) {}

  void Add(Batch& rows, size_t) override { visit_(rows); }
  void Finish() override {}

 private:
  const std::function<void(const Batch&)>& visit_;
};

struct IndexedKeys {
  std::unique_ptr<KeyIndex> index;  // Null if they do not fit.
  size_t rows = 0;
  bool has_nulls = false;
};

IndexedKeys IndexKeys(const Source& source, size_t key_count, size_t max_bytes, Workers& workers) {
  const auto scan = [&](const std::function<void(const Batch&)>& visit) {
    ScanDirectly(
        source, FirstColumns(key_count), [&] { return std::make_unique<VisitingSink>(visit); },
        workers);
  };
  std::vector<KeyIndex::Part> parts;
  for (size_t i = 0; i < key_count; ++i) {
    const DataType& type = source.schema()[i].type;
    if (type.is_nested() || type.is_floating() || type == TypeId::kVoid) return {};
    parts.push_back({type});
  }

  std::mutex mutex;
  IndexedKeys keys;
  size_t bytes = 0;
  scan([&](const Batch& rows) {
    const std::lock_guard lock(mutex);
    keys.rows += rows.size;
    bytes += rows.ByteSize();
    for (size_t i = 0; i < key_count; ++i) {
      if (rows.columns[i].CountNulls() > 0) keys.has_nulls = parts[i].matches_null = true;
    }
  });
  const std::optional<size_t> memory = KeyIndex::MemoryFor(keys.rows, bytes);
  if (!memory || *memory > max_bytes) return {};

  keys.index = std::make_unique<KeyIndex>(std::move(parts), keys.rows);
  std::atomic<bool> fits = true;
  scan([&](const Batch& rows) {
    std::vector<const Column*> columns;
    for (const Column& column : rows.columns) {
      columns.push_back(&column);
    }
    if (!keys.index->Add(columns)) fits = false;
  });
  return fits ? std::move(keys) : IndexedKeys();
}

// `chosen` are the rows that `values` was read for.
void AppendChosen(const WindowValues& values, std::span<const uint32_t> chosen, Column& out) {
  using Layout = WindowValues::Layout;
  if (values.layout == Layout::kChosen) return out.AppendRange(*values.column, 0, chosen.size());

  std::vector<uint32_t> rows(chosen.size());
  for (size_t i = 0; i < rows.size() && values.layout != Layout::kConstant; ++i) {
    rows[i] = values.layout == Layout::kAll ? values.first + chosen[i] : values.indices[chosen[i]];
  }
  out.AppendRows(*values.column, rows);
}

std::vector<store::SpooledBatch> SelectFromPart(PartReader& reader, const Schema& schema,
                                                const KeyIndex& index, store::Spool& spool) {
  std::vector<store::SpooledBatch> batches;
  Batch found(schema);
  Column keys(schema[0].type);
  KeyIndex::Hits hits;
  while (const size_t count = reader.Next()) {
    keys.Clear();
    AppendWindow(reader.Read(0, {}), count, keys);
    const Column* const key = &keys;
    index.Find({&key, 1}, hits);
    const std::span<const uint32_t> hidden = reader.Hidden();
    std::erase_if(hits.rows, [&](uint32_t row) { return std::ranges::binary_search(hidden, row); });
    if (hits.rows.empty()) continue;

    found.columns[0].AppendRows(keys, hits.rows);
    for (size_t i = 1; i < schema.size(); ++i) {
      AppendChosen(reader.Read(i, hits.rows), hits.rows, found.columns[i]);
    }
    found.size += hits.rows.size();
    if (found.size >= kSpooledRows)
      batches.push_back(spool.Put(std::exchange(found, Batch(schema))));
  }
  if (found.size > 0) batches.push_back(spool.Put(std::move(found)));
  return batches;
}

}  // namespace

std::optional<KeyCounts> CountKeys(const Source& source, size_t key_count, size_t max_bytes,
                                   Workers& workers) {
  const IndexedKeys keys = IndexKeys(source, key_count, max_bytes, workers);
  if (!keys.index) return std::nullopt;
  return KeyCounts{keys.index->size() < keys.rows, keys.has_nulls};
}

SourcePtr SelectByKey(const Source& source, const Source& probes, size_t max_bytes,
                      const std::shared_ptr<store::Spool>& spool, Workers& workers) {
  const IndexedKeys keys = IndexKeys(probes, 1, max_bytes, workers);
  if (!keys.index) return nullptr;

  const Schema& schema = source.schema();
  const std::unique_ptr<Scan> scan = source.Open(FirstColumns(schema.size()), {}, workers);
  std::vector<std::vector<store::SpooledBatch>> parts(scan->part_count());
  workers.ForEach(parts.size(), [&](size_t part) {
    parts[part] = SelectFromPart(*scan->OpenPart(part), schema, *keys.index, *spool);
  });

  std::vector<store::SpooledBatch> batches;
  for (const std::vector<store::SpooledBatch>& part : parts) {
    batches.insert(batches.end(), part.begin(), part.end());
  }
  return MakeSpooledSource(schema, spool, std::move(batches));
}

}  // namespace bayou::engine
