#include "engine/direct_scan.h"

#include <algorithm>
#include <numeric>

#include "base/lanes.h"
#include "base/row_list.h"

namespace bayou::engine {
namespace {

struct Lane {
  std::unique_ptr<Sink> sink;
  Batch rows;
};

void RemoveRows(std::span<const uint32_t> hidden, Batch& rows) {
  std::vector<uint32_t> visible(rows.size - hidden.size());
  ListRowsExcept(hidden, visible);
  Batch kept = rows.EmptyCopy();
  kept.AppendRows(rows, visible);
  rows = std::move(kept);
}

void DrainPart(PartReader& reader, size_t part, Batch& rows, Sink& sink, Workers& workers) {
  while (ReadWindow(reader, rows)) {
    workers.CheckCancelled();
    if (rows.size > 0) sink.Add(rows, part);
  }
}

}  // namespace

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

std::vector<size_t> FirstColumns(size_t count) {
  std::vector<size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

bool ReadWindow(PartReader& reader, Batch& rows) {
  rows.Clear();
  rows.size = reader.Next();
  if (rows.size == 0) return false;
  for (size_t i = 0; i < rows.columns.size(); ++i) {
    AppendWindow(reader.Read(i, {}), rows.size, rows.columns[i]);
  }
  if (const auto hidden = reader.Hidden(); !hidden.empty()) RemoveRows(hidden, rows);
  return true;
}

void ScanDirectly(const Source& source, const std::vector<size_t>& columns,
                  const SinkFactory& make_sink, Workers& workers) {
  const std::unique_ptr<Scan> scan = source.Open(columns, {}, workers);
  std::vector<Lane> lanes(std::min<size_t>(workers.thread_count(), scan->part_count()));
  for (Lane& lane : lanes) {
    for (const size_t column : columns) {
      lane.rows.columns.emplace_back(source.schema()[column].type);
    }
  }
  ForEachInLanes(workers, "reading", lanes.size(), scan->part_count(), [&](size_t i, size_t part) {
    if (!lanes[i].sink) lanes[i].sink = make_sink();
    DrainPart(*scan->OpenPart(part), part, lanes[i].rows, *lanes[i].sink, workers);
  });

  std::erase_if(lanes, [](const Lane& lane) { return !lane.sink; });
  workers.ForEach(lanes.size(), [&](size_t i) { lanes[i].sink->Finish(); });
}

void ScanDirectly(const Source& source, const SinkFactory& make_sink, Workers& workers) {
  ScanDirectly(source, FirstColumns(source.schema().size()), make_sink, workers);
}

}  // namespace bayou::engine
