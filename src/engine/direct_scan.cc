#include "engine/direct_scan.h"

#include <algorithm>
#include <atomic>

#include "base/row_list.h"

namespace bayou::engine {
namespace {

void AppendWindow(const WindowValues& values, size_t count, Column& out) {
  switch (values.layout) {
    case WindowValues::Layout::kAll:
    case WindowValues::Layout::kChosen:
      return out.AppendRange(*values.column, values.first, count);
    case WindowValues::Layout::kConstant:
      return out.AppendRows(*values.column, std::vector<uint32_t>(count, 0));
    case WindowValues::Layout::kDictionary:
      return out.AppendRows(*values.column, values.indices);
  }
}

void RemoveRows(std::span<const uint32_t> hidden, Batch& rows) {
  std::vector<uint32_t> visible(rows.size - hidden.size());
  ListRowsExcept(hidden, visible);
  Batch kept = rows.EmptyCopy();
  kept.AppendRows(rows, visible);
  rows = std::move(kept);
}

void DrainPart(PartReader& reader, size_t part, Batch& rows, Sink& sink, Workers& workers) {
  while (const size_t count = reader.Next()) {
    workers.CheckCancelled();
    rows.Clear();
    rows.size = count;
    for (size_t i = 0; i < rows.columns.size(); ++i) {
      AppendWindow(reader.Read(i, {}), count, rows.columns[i]);
    }
    if (const auto hidden = reader.Hidden(); !hidden.empty()) RemoveRows(hidden, rows);
    if (rows.size > 0) sink.Add(rows, part);
  }
}

}  // namespace

void ScanDirectly(const Source& source, const std::vector<size_t>& columns,
                  const SinkFactory& make_sink, Workers& workers) {
  const std::unique_ptr<Scan> scan = source.Open(columns, {}, workers);
  const size_t parts = scan->part_count();
  const size_t threads = std::min<size_t>(workers.thread_count(), parts);
  std::atomic<size_t> next_part = 0;
  workers.ForEach(threads, [&](size_t) {
    const std::unique_ptr<Sink> sink = make_sink();
    Batch rows;
    for (const size_t column : columns) {
      rows.columns.emplace_back(source.schema()[column].type);
    }
    try {
      for (size_t part = next_part++; part < parts; part = next_part++) {
        DrainPart(*scan->OpenPart(part), part, rows, *sink, workers);
      }
    } catch (...) {
      next_part = parts;
      throw;
    }
    sink->Finish();
  });
}

}  // namespace bayou::engine
