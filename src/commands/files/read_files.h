// CSV, JSON and Parquet files that belong to no table, as rows.

#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "commands/files/listing.h"
#include "commands/session/context.h"
#include "engine/text/text_format.h"

namespace bayou::commands {

struct FileRead {
  std::string format;  // "csv", "json" or "parquet".
  // Spark's options for the format. Those of ListDataFiles are passed over, and others refused.
  ast::Options options;
  // The columns, with or without those of partition folders. Inferred from the files if absent.
  std::optional<Schema> schema;
  // Whether `schema` is an earlier result of inference. A partition column is then in the files
  // too, unless it is at the end.
  bool schema_is_inferred = false;
  engine::Reading reading = engine::Reading::kSpark;
  // For Reading::kCareful: columns that the files are likely to have. Without a schema, those that
  // they do have get these types, unless those are void.
  Schema expected;
  // Whether a key in JSON that `schema` lacks makes its record a bad one.
  bool wants_all_keys = false;
  // If not, rows come one by one, so that a bad record fails no scan that stops before it.
  bool reads_ahead = true;
  // If set, it takes the records that cannot be read, and they are left out.
  engine::RecordSink rejects;
};

// The rows of exactly `files`, in their order. The columns are those of the data, then those of
// the partition folders, and last `_metadata`, which `*` must leave out. Files are read here only
// as far as the schema needs. With a schema, `files` may be empty.
std::shared_ptr<const engine::Source> ReadFiles(const FileRead& read,
                                                std::span<const ListedFile> files,
                                                Context& context);

// The same for csv.`path`, json.`path`, parquet.`path` and read_files('path'). Null for any other
// name. The option `schema`, or `inferredSchema`, lists the columns in SQL, and `paths` adds paths
// as a JSON array.
std::shared_ptr<const engine::Source> OpenFiles(const ast::Name& name, ast::Options options,
                                                Context& context);

}  // namespace bayou::commands
