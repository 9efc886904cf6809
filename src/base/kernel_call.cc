#include "base/kernel_call.h"

#include "base/error.h"
#include "base/text_cursor.h"

namespace bayou {
namespace {

// The encoding is a list of numbers, each followed by a space. Text follows its length.

void Put(size_t number, std::string& out) { out += std::to_string(number) + ' '; }

void Put(std::string_view text, std::string& out) {
  Put(text.size(), out);
  out += text;
}

void Put(const DataType& type, std::string& out) {
  Put(static_cast<size_t>(type.id()), out);
  if (!type.is_nested()) {
    Put(type.precision(), out);
    Put(type.scale(), out);
    return;
  }
  Put(type.fields().size(), out);
  for (const Field& field : type.fields()) {
    Put(field.name, out);
    Put(field.type, out);
  }
}

int TakeNumber(TextCursor& cursor) {
  const std::optional<int64_t> number = cursor.TakeNumber(1, 9);
  if (!number || !cursor.Take(' ')) FailInternally("A kernel call is malformed");
  return static_cast<int>(*number);
}

std::string TakeText(TextCursor& cursor) {
  return std::string(cursor.TakeBytes(TakeNumber(cursor)));
}

DataType TakeType(TextCursor& cursor) {
  const DataType type(static_cast<TypeId>(TakeNumber(cursor)));
  if (!type.is_nested()) {
    const int first = TakeNumber(cursor);
    const int second = TakeNumber(cursor);
    if (type.id() == TypeId::kDecimal) return DataType::Decimal(first, second);
    return DataType::Interval(type.id(), first, second);
  }
  Schema fields(TakeNumber(cursor));
  for (Field& field : fields) {
    field.name = TakeText(cursor);
    field.type = TakeType(cursor);
  }
  return type.WithFields(std::move(fields));
}

}  // namespace

std::string KernelCall::Encode() const {
  std::string text;
  Put(name, text);
  Put(zone_id, text);
  Put(static_cast<size_t>(lenient), text);
  Put(result, text);
  for (const DataType& argument : arguments) {
    Put(argument, text);
  }
  return text;
}

KernelCall KernelCall::Decode(std::string_view text) {
  TextCursor cursor(text);
  KernelCall call;
  call.name = TakeText(cursor);
  call.zone_id = TakeText(cursor);
  call.lenient = TakeNumber(cursor) != 0;
  call.result = TakeType(cursor);
  while (!cursor.AtEnd()) {
    call.arguments.push_back(TakeType(cursor));
  }
  return call;
}

}  // namespace bayou
