#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/predicate.h"
#include "base/type.h"
#include "delta/actions.h"

namespace bayou::delta {

// What a statement says a table is to be.
struct TableSpec {
  Schema schema;
  std::vector<std::string> partition_columns;
  // CHECK constraints are among them, as "delta.constraints.<name>".
  Properties properties;
  std::optional<std::string> description;
  std::vector<ColumnPath> clustering_columns;  // Logical names.
};

enum class ColumnMapping { kNone, kName, kId };

ColumnMapping ColumnMappingOf(const Properties& properties);

// A condition that must be true, and not NULL, for every row.
struct Constraint {
  std::string name;  // Empty for the invariant of a column.
  std::string sql;
};

// The physical names of the hidden columns that keep a row's identity across rewrites.
struct RowTrackingColumns {
  std::string row_id;
  std::string row_commit_version;
};

// A table without its files: a protocol and metadata, interpreted. Immutable.
class Definition {
 public:
  // Refuses, by name, what we cannot read. `clustering` is the configuration of the domain
  // "delta.clustering", or empty.
  Definition(Protocol protocol, Metadata metadata, std::string_view clustering);

  // Refuses, by name, what we cannot write.
  void CheckWritable() const;

  const Protocol& protocol() const { return protocol_; }
  const Metadata& metadata() const { return metadata_; }
  // To be changed, and given to Transaction::Alter.
  TableSpec ToSpec() const;

  // With partition columns, and with all field metadata.
  const Schema& schema() const { return schema_; }
  // The same shape with the names that files use, with Field::id under column mapping, and without
  // metadata. Files hold no void fields, and no partition columns unless the table asks for them.
  const Schema& physical_schema() const { return physical_schema_; }
  // Positions in the schema, in the order of partitioning.
  const std::vector<size_t>& partition_columns() const { return partition_columns_; }
  bool IsPartitionColumn(size_t position) const;
  const std::vector<ColumnPath>& clustering_columns() const { return clustering_columns_; }
  // The physical paths of the columns for which new files get statistics, in schema order.
  const std::vector<ColumnPath>& indexed_columns() const { return indexed_columns_; }

  std::optional<std::string_view> Property(std::string_view key) const;
  ColumnMapping column_mapping() const { return column_mapping_; }
  // Whether new deletion vectors may be written. Files may have them even if not.
  bool writes_deletion_vectors() const;
  bool has_change_feed() const;
  bool is_append_only() const;
  bool widens_types() const;
  bool has_in_commit_timestamps() const;
  bool materializes_partition_columns() const;
  // Present if row tracking is enabled: rewrites must then keep row ids and commit versions.
  std::optional<RowTrackingColumns> row_tracking() const;
  // CHECK constraints by name, then invariants. NOT NULL and generated columns are in the schema.
  std::vector<Constraint> Constraints() const;

 private:
  bool IsActive(std::string_view feature, std::string_view property) const;

  Protocol protocol_;
  Metadata metadata_;
  ColumnMapping column_mapping_ = ColumnMapping::kNone;
  Schema schema_;
  Schema physical_schema_;
  std::vector<size_t> partition_columns_;
  std::vector<ColumnPath> clustering_columns_;
  std::vector<ColumnPath> indexed_columns_;
  bool indexing_is_valid_ = true;
};

}  // namespace bayou::delta
