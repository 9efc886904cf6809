// Runs the kernels inside DuckDB: copies its vectors into batches, and the result back.

#include "engine/kernels/kernels.h"

#include <numeric>
#include <type_traits>
#include <utility>

#include <duckdb/planner/expression/bound_function_expression.hpp>

#include "engine/duckdb.h"
#include "engine/kernels/native_errors.h"
#include "engine/kernels/row.h"
#include "engine/vectors.h"

namespace bayou::engine {
namespace {

using duckdb::FlatVector;
using duckdb::ListVector;
using duckdb::PhysicalType;
using duckdb::StructVector;
using duckdb::Vector;

using RowNumbers = std::vector<duckdb::idx_t>;

// Calls `visit` with a value of the C++ type in which DuckDB keeps a primitive vector.
template <typename Visit>
void WithStorageType(const Vector& vector, const Visit& visit) {
  switch (vector.GetType().InternalType()) {
    case PhysicalType::BOOL:
    case PhysicalType::INT8:
      return visit(int8_t{});
    case PhysicalType::INT16:
      return visit(int16_t{});
    case PhysicalType::INT32:
      return visit(int32_t{});
    case PhysicalType::INT64:
      return visit(int64_t{});
    case PhysicalType::INT128:
      return visit(duckdb::hugeint_t{});
    case PhysicalType::FLOAT:
      return visit(float{});
    case PhysicalType::DOUBLE:
      return visit(double{});
    case PhysicalType::VARCHAR:
      return visit(duckdb::string_t{});
    default:
      FailInternally("A kernel met the type " + vector.GetType().ToString());
  }
}

template <typename Stored>
void LoadSlot(const Stored& value, Slot& slot) {
  if constexpr (std::is_same_v<Stored, duckdb::string_t>) {
    slot.text = {value.GetData(), value.GetSize()};
  } else if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
    slot.decimal = Int128{value.upper} << 64 | value.lower;
  } else if constexpr (std::is_floating_point_v<Stored>) {
    slot.real = value;
  } else {
    // On a little-endian machine, this fills `integer` as well.
    slot.decimal = value;  // NOLINT(bugprone-signed-char-misuse): a TINYINT is a number.
  }
}

template <typename Stored>
Stored StoredForm(const Slot& slot, Vector& vector) {
  if constexpr (std::is_same_v<Stored, duckdb::string_t>) {
    return duckdb::StringVector::AddStringOrBlob(vector, slot.text.data(), slot.text.size());
  } else if constexpr (std::is_same_v<Stored, duckdb::hugeint_t>) {
    return {static_cast<int64_t>(slot.decimal >> 64), static_cast<uint64_t>(slot.decimal)};
  } else if constexpr (std::is_floating_point_v<Stored>) {
    return static_cast<Stored>(slot.real);
  } else {
    return static_cast<Stored>(slot.integer);
  }
}

// Gives each list its range, and returns the rows of the child that the ranges cover.
RowNumbers LoadRanges(const duckdb::list_entry_t* entries, const RowNumbers& rows, Batch& batch) {
  RowNumbers child_rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (!batch.valid[i]) continue;
    // A list that a lambda captures comes once for each element, and is loaded only once.
    if (i > 0 && batch.valid[i - 1] && entries[rows[i]] == entries[rows[i - 1]]) {
      batch.slots[i] = batch.slots[i - 1];
      continue;
    }
    const duckdb::list_entry_t& entry = entries[rows[i]];
    batch.slots[i].range = {child_rows.size(), entry.length};
    child_rows.resize(child_rows.size() + entry.length);
    std::iota(child_rows.end() - static_cast<ptrdiff_t>(entry.length), child_rows.end(),
              entry.offset);
  }
  return child_rows;
}

void Load(const Vector& vector, RowNumbers rows, Batch& batch);

void LoadFields(const Vector& vector, const RowNumbers& rows, Batch& batch) {
  for (size_t i = 0; i < batch.children.size(); ++i) {
    Load(StructVector::GetEntries(vector)[i], rows, batch.children[i]);
  }
}

void Load(const Vector& vector, RowNumbers rows, Batch& batch) {
  duckdb::UnifiedVectorFormat format;
  vector.ToUnifiedFormat(format);
  batch.valid.resize(rows.size());
  batch.slots.resize(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = format.sel->get_index(rows[i]);
    batch.valid[i] = format.validity.RowIsValid(rows[i]);
  }

  if (batch.is_list()) {
    RowNumbers child_rows = LoadRanges(format.GetData<duckdb::list_entry_t>(), rows, batch);
    const Vector& child = ListVector::GetChild(vector);
    if (batch.type.id() == TypeId::kArray)
      return Load(child, std::move(child_rows), batch.children[0]);
    duckdb::UnifiedVectorFormat entries;
    child.ToUnifiedFormat(entries);
    for (duckdb::idx_t& row : child_rows) {
      row = entries.sel->get_index(row);
    }
    return LoadFields(child, child_rows, batch);
  }
  if (batch.type.is_nested()) return LoadFields(vector, rows, batch);
  WithStorageType(vector, [&]<typename Stored>(Stored) {
    const auto* values = reinterpret_cast<const Stored*>(format.data);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (batch.valid[i]) LoadSlot(values[rows[i]], batch.slots[i]);
    }
  });
}

void Store(const Batch& batch, Vector& vector);

void StoreFields(const Batch& batch, Vector& vector) {
  for (size_t i = 0; i < batch.children.size(); ++i) {
    Store(batch.children[i], StructVector::GetEntries(vector)[i]);
  }
}

void StoreLists(const Batch& batch, Vector& vector) {
  auto* entries = FlatVector::GetDataMutable<duckdb::list_entry_t>(vector);
  for (size_t i = 0; i < batch.size(); ++i) {
    const auto& range = batch.slots[i].range;
    entries[i] =
        batch.valid[i] ? duckdb::list_entry_t(range.start, range.size) : duckdb::list_entry_t(0, 0);
  }
  ListVector::Reserve(vector, batch.children[0].size());
  ListVector::SetListSize(vector, batch.children[0].size());
  Vector& child = ListVector::GetChildMutable(vector);
  if (batch.type.id() == TypeId::kArray) return Store(batch.children[0], child);
  StoreFields(batch, child);
}

void Store(const Batch& batch, Vector& vector) {
  duckdb::ValidityMask& validity = FlatVector::ValidityMutable(vector);
  for (size_t i = 0; i < batch.size(); ++i) {
    validity.Set(i, batch.valid[i]);
  }
  if (batch.is_list()) return StoreLists(batch, vector);
  if (batch.type.is_nested()) return StoreFields(batch, vector);
  WithStorageType(vector, [&]<typename Stored>(Stored) {
    auto* values = reinterpret_cast<Stored*>(FlatVector::GetDataMutable(vector));
    for (size_t i = 0; i < batch.size(); ++i) {
      if (batch.valid[i]) values[i] = StoredForm<Stored>(batch.slots[i], vector);
    }
  });
}

struct BoundCall final : duckdb::FunctionData {
  KernelCall call;
  std::shared_ptr<std::atomic<int64_t>> counter = std::make_shared<std::atomic<int64_t>>(0);

  duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<BoundCall>(*this);
  }
  // The first argument says all there is to say, and DuckDB compares it.
  bool Equals(const FunctionData& /*other*/) const override { return true; }
};

struct ThreadState final : duckdb::FunctionLocalState {
  ThreadState(const BoundCall& bound, size_t memory_bytes)
      : row(bound.call, bound.counter, memory_bytes) {}

  Row row;
};

duckdb::unique_ptr<duckdb::FunctionData> Bind(duckdb::BindScalarFunctionInput& input) {
  auto bound = duckdb::make_uniq<BoundCall>();
  bound->call = KernelCall::Decode(duckdb::StringValue::Get(input.GetNonNullConstant(0)));
  duckdb::BoundScalarFunction& function = input.GetBoundFunction();
  for (size_t i = 0; i < bound->call.arguments.size(); ++i) {
    const duckdb::LogicalType& given = input.GetArguments().at(i + 1)->GetReturnType();
    function.GetArguments().at(i + 1) = ToLogicalType(bound->call.arguments[i]);
    if (given != function.GetArguments()[i + 1] && given.id() != duckdb::LogicalTypeId::SQLNULL) {
      FailInternally(Format("The kernel {} was given {} for {}", bound->call.name, given.ToString(),
                            bound->call.arguments[i].ToString()));
    }
  }
  function.SetReturnType(ToLogicalType(bound->call.result));
  return bound;
}

duckdb::unique_ptr<duckdb::FunctionLocalState> StartThread(
    duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression& /*expression*/,
    duckdb::FunctionData* bound) {
  // A result is held twice: in the kernel's batch, and in DuckDB's vector.
  const size_t memory = duckdb::DBConfig::GetConfig(state.GetContext()).options.maximum_memory;
  return duckdb::make_uniq<ThreadState>(bound->Cast<BoundCall>(), memory / 2);
}

void Execute(duckdb::DataChunk& input, duckdb::ExpressionState& state, Vector& result) {
  Row& row = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ThreadState>().row;
  for (size_t i = 0; i < row.size(); ++i) {
    const Vector& argument = input.data[i + 1];
    const bool constant = argument.GetVectorType() == duckdb::VectorType::CONSTANT_VECTOR;
    RowNumbers rows(constant ? 1 : input.size());
    std::iota(rows.begin(), rows.end(), 0);
    Load(argument, std::move(rows), row.arguments()[i]);
  }
  result.SetVectorType(duckdb::VectorType::FLAT_VECTOR);
  Store(row.Compute(input.size()), result);
}

}  // namespace

void RegisterKernels(duckdb::DatabaseInstance& database) {
  duckdb::ExtensionLoader loader(database, "bayou");
  for (const std::string_view name :
       {kKernelFunction, kInfallibleKernelFunction, kVolatileKernelFunction}) {
    duckdb::ScalarFunction function(duckdb::Identifier(std::string(name)), {},
                                    duckdb::LogicalType::ANY, Execute);
    function.GetSignature().AddParameter("call", duckdb::LogicalType::VARCHAR);
    function.GetSignature().AddArgs("arguments", duckdb::LogicalType::ANY);
    function.SetBindCallback(Bind);
    function.SetInitStateCallback(StartThread);
    function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
    if (name != kInfallibleKernelFunction) function.SetFallible();
    if (name == kVolatileKernelFunction) function.SetVolatile();
    loader.RegisterFunction(std::move(function));
  }
}

Error TranslateError(const duckdb::ErrorData& error) {
  const std::string& message = error.RawMessage();
  if (std::optional<Error> known = RecognizeError(message)) return *known;
  switch (error.Type()) {
    case duckdb::ExceptionType::OUT_OF_MEMORY:
      return {"OUT_OF_MEMORY",
              "The statement needs more memory than it may use. Raise memory_limit, or lower the "
              "number of threads."};
    case duckdb::ExceptionType::INTERRUPT:
      return {"OPERATION_CANCELED", "The statement was cancelled."};
    case duckdb::ExceptionType::IO:
      return {"IO_ERROR", FirstLine(message)};
    case duckdb::ExceptionType::OUT_OF_RANGE:
      return {"ARITHMETIC_OVERFLOW", FirstLine(message)};
    case duckdb::ExceptionType::CONVERSION:
      return {"CAST_OVERFLOW", FirstLine(message)};
    case duckdb::ExceptionType::NOT_IMPLEMENTED:
    case duckdb::ExceptionType::BINDER:
      return {"UNSUPPORTED_FEATURE", "The query engine cannot run this: " + FirstLine(message)};
    default:
      return {"INTERNAL_ERROR", "The query engine failed: " + FirstLine(message)};
  }
}

Error TranslateError(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  return TranslateError(duckdb::ErrorData(exception));
}

}  // namespace bayou::engine
