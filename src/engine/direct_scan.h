#pragma once

#include <vector>

#include "engine/database.h"

namespace bayou::engine {

// Appends all `count` rows of a window.
void AppendWindow(const WindowValues& values, size_t count, Column& out);

// 0, 1, ..., count - 1
std::vector<size_t> FirstColumns(size_t count);

// Replaces `rows` by the rows that count of the next window, which may be none. False at the end.
bool ReadWindow(PartReader& reader, Batch& rows);

// Hands `columns` of all rows of `source` to sinks, on all threads, numbered in order. It spares a
// query that computes nothing DuckDB's planning, and the copies into and out of its vectors.
void ScanDirectly(const Source& source, const std::vector<size_t>& columns,
                  const SinkFactory& make_sink, Workers& workers);
// The same for all columns.
void ScanDirectly(const Source& source, const SinkFactory& make_sink, Workers& workers);

}  // namespace bayou::engine
