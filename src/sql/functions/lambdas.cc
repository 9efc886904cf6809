// Functions that take lambdas, which DuckDB's list functions run.

#include "base/error.h"
#include "sql/functions/cast.h"
#include "sql/functions/coercion.h"
#include "sql/functions/compose.h"
#include "sql/functions/literal.h"
#include "sql/functions/table.h"

namespace bayou::sql {
namespace {

using enum TypeId;

Term Invoke(const Invocation& call, const Terms& parameters, size_t position = 0) {
  const Lambda& lambda = call.lambdas[position];
  if (lambda.parameter_count != parameters.size()) {
    Fail("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH",
         "The lambda of `{}` needs {} parameter(s), but has {}.", call.name, parameters.size(),
         lambda.parameter_count);
  }
  return lambda.body(parameters);
}

// Calls the lambda on the fields of a struct.
Term InvokeOnFields(const Invocation& call, const Term& value) {
  Terms fields;
  for (size_t i = 0; i < value.type.fields().size(); ++i) {
    fields.push_back(GetField(value, i));
  }
  return Invoke(call, fields);
}

Term RequireBoolean(const Invocation& call, const Term& body) {
  if (body.type != kBoolean && body.type != kVoid) {
    call.Mismatch("UNEXPECTED_INPUT_TYPE", "needs a lambda that gives a boolean");
  }
  return Retype(body, kBoolean);
}

// The call's lambda over an element of its array and, if it wants one, an index from 0.
Term ElementLambda(Invocation& call) {
  Terms declared = {Parameter(call[0].type.element(), call.context)};
  Terms seen = declared;
  if (call.lambdas[0].parameter_count > 1) {
    declared.push_back(Parameter(kLong, call.context));
    seen.push_back(Native("({} - 1)::INTEGER", kInteger, {declared[1]}));
  }
  return LambdaOf(declared, Invoke(call, seen));
}

Term TransformElements(Invocation& call) {
  const Term lambda = ElementLambda(call);
  return Pinned(Native("list_transform({})", DataType::Array(lambda.type), {call[0], lambda}));
}

Term Filter(Invocation& call) {
  return Pinned(Native("list_filter({})", call[0].type,
                       {call[0], RequireBoolean(call, ElementLambda(call))}));
}

Term Quantify(Invocation& call) {
  const Term truths = TransformArray(call[0], call.context, [&](const Term& element) {
    return RequireBoolean(call, Invoke(call, {element}));
  });
  return call.Kernel(call.target(), kBoolean, {truths});
}

Term Reduce(Invocation& call) {
  call.CastTo(1, AsNullable(call[1].type));
  const Terms parameters = {Parameter(call[1].type, call.context),
                            Parameter(call[0].type.element(), call.context)};
  Term step = Invoke(call, parameters);
  if (!SameStructure(call[1].type, step.type)) {
    call.Mismatch(
        "UNEXPECTED_INPUT_TYPE",
        Format("needs a lambda that gives its start's type, not {}", Describe(step.type)));
  }
  step = Cast(step, call[1].type, call.context);

  const auto reduce = [&](const Term& array) {
    Term result =
        Pinned(Native("list_reduce({})", step.type, {array, LambdaOf(parameters, step), call[1]}));
    result.nullable = true;
    if (call.lambdas.size() == 1) return result;
    return NullWhereNull(array, Let(result, call.context,
                                    [&](const Term& total) { return Invoke(call, {total}, 1); }));
  };
  return call.lambdas.size() == 1 ? reduce(call[0]) : Let(call[0], call.context, reduce);
}

// With a comparator, ranks each element by how many others are below it.
Term Sort(Invocation& call) {
  if (call.lambdas.empty()) {
    call.RequireOrderable(call[0].type);
    return call.Kernel(call[0].type);
  }
  return Let(call[0], call.context, [&](const Term& array) {
    const Term ranks = TransformArray(array, call.context, [&](const Term& left) {
      const Term orders = TransformArray(
          array, call.context, [&](const Term& right) { return Invoke(call, {left, right}); });
      if (orders.type.element() != kInteger) {
        call.Mismatch("UNEXPECTED_RETURN_TYPE", "needs a lambda that gives an INT");
      }
      return call.Kernel("count_positive", kInteger, {orders});
    });
    return call.Kernel("sort_by_rank", array.type, {array, ranks});
  });
}

Term ZipWith(Invocation& call) {
  call[0].name.clear();
  call[1].name.clear();
  return TransformArray(call.Apply("arrays_zip", call.arguments), call.context,
                        [&](const Term& pair) { return InvokeOnFields(call, pair); });
}

Term MapFilter(Invocation& call) {
  const Term entries = call.Apply("map_entries", {call[0]});
  const Term entry = Parameter(entries.type.element(), call.context);
  const Term keeps = LambdaOf({entry}, RequireBoolean(call, InvokeOnFields(call, entry)));
  return call.Apply("map_from_entries",
                    {Pinned(Native("list_filter({})", entries.type, {entries, keeps}))});
}

// A map from an array of structs that start with a key. The lambda gives the new key or value.
Term RebuildMap(Invocation& call, const Term& entries, bool changes_keys) {
  const Term changed = TransformArray(entries, call.context, [&](const Term& entry) {
    const Term result = InvokeOnFields(call, entry);
    return call.Apply("named_struct",
                      {StringLiteral("key"), changes_keys ? result : GetField(entry, 0),
                       StringLiteral("value"), changes_keys ? GetField(entry, 1) : result});
  });
  return call.Apply("map_from_entries", {changed});
}

template <bool kChangesKeys>
Term TransformEntries(Invocation& call) {
  return RebuildMap(call, call.Apply("map_entries", {call[0]}), kChangesKeys);
}

Term MapZipWith(Invocation& call) {
  const std::optional<DataType> key = WiderType(call[0].type.key(), call[1].type.key());
  if (!key) call.Mismatch("MAP_ZIP_WITH_DIFF_TYPES", "needs maps with keys of one type");
  Schema fields = {{"key", *key}};
  for (size_t i : {0, 1}) {
    call.CastTo(i, DataType::Map(*key, call[i].type.value()));
    fields.push_back({Format("value{}", i + 1), call[i].type.value()});
  }
  const DataType type = DataType::Array(DataType::Struct(std::move(fields)));
  return RebuildMap(call, call.Kernel("zip_maps", type, call.arguments), false);
}

constexpr Function kFunctions[] = {
    {"transform", "array, lambda", TransformElements},
    {"filter", "array, lambda", Filter},
    {"exists", "array, lambda", Quantify},
    {"forall", "array, lambda", Quantify},
    {"aggregate", "array, any, lambda, lambda?", Reduce},
    {"reduce", "array, any, lambda, lambda?", Reduce},
    {"array_sort", "array, lambda?", Sort},
    {"zip_with", "array, array, lambda", ZipWith},
    {"map_filter", "map, lambda", MapFilter},
    {"transform_keys", "map, lambda", TransformEntries<true>},
    {"transform_values", "map, lambda", TransformEntries<false>},
    {"map_zip_with", "map, map, lambda", MapZipWith},
};

}  // namespace

Family LambdaFunctions() { return {"Lambdas", FunctionKind::kScalar, kFunctions}; }

}  // namespace bayou::sql
