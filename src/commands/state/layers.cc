#include "commands/state/layers.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "commands/write/column_rules.h"
#include "engine/file_source.h"
#include "parquet/file_writer.h"

namespace bayou::commands::state {
namespace {

// A lookup reads a whole row group for one key.
constexpr size_t kRowGroupRows = 16'384;
// A layer stays apart if it has this many times the rows of all newer ones, and is not tiny.
constexpr int64_t kSizeRatio = 3;
constexpr int64_t kMinLayerRows = 512;

Layer WriteLayer(const StateFolder& folder, const Schema& schema,
                 std::span<const store::SpooledBatch> batches, TableWrite& write) {
  Layer layer{StateFolder::NewNumber()};
  const std::unique_ptr<store::OutputFile> file =
      write.upload().Create(folder.LayerPath(layer.number));
  parquet::FileWriter writer(*file, schema);
  for (const store::SpooledBatch& spooled : batches) {
    const std::shared_ptr<const Batch> rows = spooled.Load();
    std::vector<parquet::EncodedRowGroup> groups((rows->size + kRowGroupRows - 1) / kRowGroupRows);
    write.context().workers().ForEach(groups.size(), [&](size_t i) {
      const size_t first = i * kRowGroupRows;
      Batch slice(schema);
      slice.AppendRange(*rows, first, std::min(kRowGroupRows, rows->size - first));
      parquet::RowGroupEncoder encoder(schema);
      encoder.Append(slice);
      groups[i] = encoder.Finish();
    });
    for (parquet::EncodedRowGroup& group : groups) {
      writer.Append(std::move(group));
    }
    layer.rows += static_cast<int64_t>(rows->size);
  }
  writer.Finish();
  layer.bytes = file->size();
  return layer;
}

}  // namespace

std::shared_ptr<const engine::Source> OpenLayers(const StateFolder& folder, const Layout& layout,
                                                 std::span<const Layer> layers, Predicate predicate,
                                                 Context& context) {
  engine::FileSet files{context.warehouse().store(), layout.schema};
  for (const Field& field : layout.schema) {
    files.columns.push_back({engine::FileColumn::Kind::kStored, field});
  }
  files.schema.push_back({"", TypeId::kLong, false});
  files.columns.push_back({engine::FileColumn::Kind::kConstant});
  files.predicate = std::move(predicate);

  std::vector<engine::ScanFile> selected;
  for (const Layer& layer : layers) {
    selected.push_back({folder.LayerPath(layer.number), layer.bytes, {std::ssize(selected)}});
    files.estimated_rows += layer.rows;
  }
  files.select = [selected = std::move(selected)](const Predicate&, Workers&) { return selected; };
  return engine::MakeFileSource(std::move(files));
}

std::string KeepNewest(const Layout& layout, size_t layer_count) {
  if (layer_count <= 1) return "";
  return Format(" QUALIFY c{0} = max(c{0}) OVER (PARTITION BY {1})", layout.schema.size(),
                ListColumns(layout.key_columns));
}

void AddLayer(const StateFolder& folder,
              std::span<const std::shared_ptr<const engine::Source>> sources, Manifest& manifest,
              TableWrite& write) {
  Context& context = write.context();
  const Layout& layout = manifest.layout;
  std::vector<Layer>& layers = manifest.layers;

  int64_t rows = 0;
  for (const auto& source : sources) {
    rows += source->EstimateRows();
  }
  size_t kept = layers.size();
  while (kept > 0 && layers[kept - 1].rows < std::max(rows * kSizeRatio, kMinLayerRows)) {
    rows += layers[--kept].rows;
  }

  const std::span<const Layer> merged = std::span(layers).subspan(kept);
  std::vector<std::string> parts;
  if (!merged.empty()) {
    parts.push_back("SELECT * FROM " +
                    context.Scan(OpenLayers(folder, layout, merged, {}, context)));
  }
  size_t layer_count = merged.size();
  for (const auto& source : sources) {
    parts.push_back(Format("SELECT *, {}::BIGINT AS c{} FROM {}", layer_count++,
                           layout.schema.size(), context.Scan(source)));
  }
  const engine::Query query =
      context.MakeQuery(Format("SELECT {} FROM ({}){} ORDER BY {}",
                               ListColumns(layout.schema.size()), Join(parts, " UNION ALL "),
                               KeepNewest(layout, layer_count), ListColumns(layout.key_columns)),
                        layout.schema);
  const std::vector<store::SpooledBatch> sorted = context.Collect(query);

  layers.resize(kept);
  if (!sorted.empty()) layers.push_back(WriteLayer(folder, layout.schema, sorted, write));
}

}  // namespace bayou::commands::state
